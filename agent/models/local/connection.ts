import { ContextOverflow, type ModelStream } from '../model.ts';
import type { FromModel, ModelProcess, Task, Tasks } from './protocol.ts';

export class ModelProcessGone extends Error {
  constructor() {
    super(
      'The built-in model stopped unexpectedly, most likely for lack of memory. Ask again to reload it, or choose a smaller model in Settings.',
    );
  }
}

type Pending = PromiseWithResolvers<unknown> & { stream?: ModelStream };

/** Calls to one model process, for as long as it lives. Nothing times out: a slow computer is not a fault. */
export class Connection {
  readonly #process: ModelProcess;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  isAlive = true;
  hasTriedGpu = false;

  constructor(process: ModelProcess, onExit: () => void) {
    this.#process = process;
    process.onMessage((message) => this.#receive(message));
    process.onExit(() => {
      this.isAlive = false;
      for (const { reject } of this.#pending.values()) reject(new ModelProcessGone());
      onExit();
    });
  }

  async call<Name extends keyof Tasks>(
    type: Name,
    input: Tasks[Name]['input'],
    stream?: ModelStream,
  ): Promise<Tasks[Name]['value']> {
    stream?.signal.throwIfAborted();
    if (!this.isAlive) throw new ModelProcessGone();
    const id = ++this.#lastId;
    const pending = { ...Promise.withResolvers<unknown>(), stream };
    const abort = (): void => void (this.isAlive && this.#process.send({ id, type: 'abort' }));
    this.#pending.set(id, pending);
    stream?.signal.addEventListener('abort', abort);
    try {
      this.#process.send({ id, ...({ type, input } as Task) });
      return (await pending.promise) as Tasks[Name]['value'];
    } finally {
      this.#pending.delete(id);
      stream?.signal.removeEventListener('abort', abort);
    }
  }

  close(): void {
    this.isAlive = false;
    this.#process.kill();
  }

  #receive(message: FromModel): void {
    const pending = this.#pending.get(message.id);
    if (message.type === 'gpu.trying') this.hasTriedGpu = true;
    if (message.type === 'output') pending?.stream?.emit(message.output);
    if (message.type === 'done') pending?.resolve(message.value);
    if (message.type === 'failed') pending?.reject(new (message.isOverflow ? ContextOverflow : Error)(message.message));
  }
}
