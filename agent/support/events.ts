import type { NumberedEvent, StewardEvent } from '../contract/events.ts';

type Listener = (event: NumberedEvent) => void;

export class Events {
  #listeners = new Set<Listener>();
  #undelivered: NumberedEvent[] = [];
  seq = 0;

  /** An event that a listener causes waits its turn, so that every listener sees the same order. */
  emit(event: StewardEvent): void {
    const isDelivering = this.#undelivered.push({ ...event, seq: ++this.seq }) > 1;
    if (isDelivering) return;
    try {
      for (const next of this.#undelivered) for (const listener of this.#listeners) listener(next);
    } finally {
      this.#undelivered = [];
    }
  }

  /** Returns the function that stops listening. */
  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}
