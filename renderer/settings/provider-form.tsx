import type { ReactElement } from 'react';
import type { Provider } from '../../agent/contract/settings.ts';
import { send } from '../state/bridge.ts';
import { Failure } from '../ui/feedback.tsx';
import { Button, Field, Form } from '../ui/inputs.tsx';
import { useTask } from '../ui/use-task.ts';

interface Props {
  provider?: Provider;
  canCancel: boolean;
  onDone(savedId?: string): void;
}

export function ProviderForm({ provider, canCancel, onDone }: Props): ReactElement {
  const [{ error, isBusy }, track] = useTask();
  const save = async ({
    name = '',
    baseUrl = '',
    key,
    keyVariable,
  }: Record<string, string | undefined>): Promise<void> =>
    onDone((await send('provider.save', { id: provider?.id, name, baseUrl, key, keyVariable })).provider.id);
  return (
    <Form className="panel padded stack" onSubmit={(fields) => track(save(fields))}>
      <Field label="Name" name="name" required defaultValue={provider?.name} placeholder="Ollama" />
      <Field
        label="Address"
        name="baseUrl"
        required
        defaultValue={provider?.baseUrl}
        placeholder="http://localhost:11434/v1"
      />
      <Field
        label="Key"
        name="key"
        type="password"
        autoComplete="off"
        hint={
          provider
            ? 'Leave it empty to keep the saved key. A new host needs its key again.'
            : "Optional. It goes to the system's keychain."
        }
      />
      <Field
        label="Or the variable that holds it"
        name="keyVariable"
        defaultValue={provider?.keyVariable}
        hint="Optional. The name of an environment variable, for a computer with no keychain."
      />
      <Failure of={error} />
      <div className="actions">
        <Button kind="primary" type="submit" disabled={isBusy}>
          Save
        </Button>
        {canCancel && <Button onClick={() => onDone()}>Cancel</Button>}
      </div>
    </Form>
  );
}
