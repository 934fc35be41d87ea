import { type ReactElement, useCallback, useEffect, useState } from 'react';
import type { ProviderStatus } from '../../agent/contract/state.ts';
import { send } from '../state/bridge.ts';
import { Failure } from '../ui/feedback.tsx';
import { Button } from '../ui/inputs.tsx';
import { Section } from '../ui/layout.tsx';
import { useTask } from '../ui/use-task.ts';
import { ProviderForm } from './provider-form.tsx';
import { ProviderRow } from './provider-row.tsx';

export function ProvidersTab(): ReactElement {
  const [{ value: providers, error }, track] = useTask<ProviderStatus[]>();
  const [isAdding, setAdding] = useState(false);
  const [addedId, setAddedId] = useState<string>();
  const reload = useCallback(() => track(send('provider.list', {})), [track]);
  useEffect(reload, [reload]);

  const onAdded = (id?: string): void => {
    setAdding(false);
    setAddedId(id);
    reload();
  };
  return (
    <Section
      title="Providers"
      about="Any server that speaks the OpenAI API. It receives your questions and what Steward reads to answer them, less secrets."
    >
      <Failure of={error} />
      {providers?.map((status) => (
        <ProviderRow
          key={status.provider.id}
          status={status}
          isNew={status.provider.id === addedId}
          onChange={reload}
        />
      ))}
      {isAdding || providers?.length === 0 ? (
        <ProviderForm onDone={onAdded} canCancel={isAdding} />
      ) : (
        <div className="actions">
          <Button onClick={() => setAdding(true)}>Add a provider</Button>
        </div>
      )}
    </Section>
  );
}
