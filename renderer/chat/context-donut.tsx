import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { formatPercent } from '../../agent/contract/format.ts';
import { type Turn, totalUsage } from '../../agent/contract/turn.ts';
import { Button } from '../ui/inputs.tsx';
import { Facts } from '../ui/layout.tsx';

const tokens = (count: number): string => `${count.toLocaleString()} tokens`;

/** How much of the model's window the latest request took. */
export function ContextDonut({ turns }: { turns: Turn[] }): ReactNode {
  const usages = turns.flatMap(({ rounds }) => rounds.flatMap(({ usage }) => usage ?? []));
  const [latest, model] = [usages.at(-1), turns.findLast((turn) => turn.model)?.model];
  if (!latest || !model || model.kind === 'none') return null;

  const used = latest.input + latest.output;
  const fraction = Math.min(used / model.contextWindow, 1);
  const tone = fraction > 0.9 ? 'critical' : fraction > 0.7 ? 'warning' : 'info';
  const total = totalUsage(usages);
  const facts = [
    { label: 'In use', value: `${latest.estimated ? 'about ' : ''}${tokens(used)} (${formatPercent(fraction)})` },
    { label: 'Window', value: tokens(model.contextWindow) },
    { label: 'Read in this chat', value: tokens(total.input) },
    { label: 'Of those, cached', value: tokens(total.cached) },
    { label: 'Written', value: tokens(total.output) },
  ];
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button kind="quiet" className={`icon ${tone}`} aria-label={`Context: ${formatPercent(fraction)} used`}>
          <svg className="donut" viewBox="0 0 20 20" aria-hidden="true">
            <circle cx="10" cy="10" r="8" />
            <circle cx="10" cy="10" r="8" pathLength="1" strokeDasharray={`${fraction} 1`} />
          </svg>
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popover stack" side="top" align="end" sideOffset={6} aria-label="Context">
          <Facts facts={facts} />
          <p className="muted">
            {model.kind === 'guided'
              ? 'A guided model reads one finding at a time, so a long chat does not fill its window.'
              : 'When the window is full, the oldest questions are left out of what the model reads.'}
          </p>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
