import type { ReactElement } from 'react';
import { useApp } from '../state/app.ts';
import { send } from '../state/bridge.ts';
import { Failure } from '../ui/feedback.tsx';
import { Section } from '../ui/layout.tsx';
import { useTask } from '../ui/use-task.ts';

/** Saves on leaving the box. A list with a mistake stays in it, to be mended. */
export function AllowedHosts(): ReactElement {
  const saved = useApp(({ settings }) => settings.allowedHosts).join('\n');
  const [{ error }, track] = useTask();
  const save = (text: string): void =>
    track(send('settings.update', { allowedHosts: [...new Set(text.split(/[\s,]+/).filter(Boolean))] }));
  return (
    <Section
      title="Sites it may reach without asking"
      about="Web pages, image registries and names to look up: one host a line. *.example.com covers all under it."
    >
      <textarea
        key={saved}
        className="list"
        aria-label="Allowed hosts"
        placeholder={'docker.io\nghcr.io'}
        defaultValue={saved}
        onBlur={({ target }) => save(target.value)}
      />
      <Failure of={error} />
    </Section>
  );
}
