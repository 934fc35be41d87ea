import { Pencil, Trash2 } from 'lucide-react';
import { type ReactElement, useEffect, useId, useState } from 'react';
import type { KeyPlace, ProviderStatus } from '../../agent/contract/state.ts';
import { send, showFailure } from '../state/bridge.ts';
import { go } from '../state/route.ts';
import { Failure } from '../ui/feedback.tsx';
import { Button, Confirm, Form, IconButton } from '../ui/inputs.tsx';
import { Row } from '../ui/layout.tsx';
import { useTask } from '../ui/use-task.ts';
import { ProviderForm } from './provider-form.tsx';

const KEY_PLACES: Record<KeyPlace, string> = {
  keychain: 'Key in the keychain',
  variable: 'Key from the environment',
  memory: 'There is no keychain, so the key is kept only until Steward quits',
  none: 'No key',
};

/** Offers the server's own list, and takes any name where it has none. */
function ModelPicker({ provider }: { provider: string }): ReactElement {
  const listId = useId();
  const [{ value: models = [], error }, track] = useTask<string[]>();
  useEffect(() => track(send('provider.models', { id: provider })), [provider, track]);
  const use = ({ id }: Record<string, string | undefined>): void =>
    void send('settings.update', { model: { provider, id } }).then(() => go('chat'), showFailure);
  return (
    <div className="row-extra stack">
      <Form className="inline" onSubmit={use}>
        <input
          name="id"
          className="grow"
          aria-label="Model"
          list={listId}
          required
          placeholder="Pick or type a model"
          defaultValue={models.length === 1 ? models[0] : undefined}
        />
        <datalist id={listId}>
          {models.map((model) => (
            <option key={model} value={model} />
          ))}
        </datalist>
        <Button kind="primary" type="submit">
          Use this model
        </Button>
      </Form>
      <Failure of={error} />
    </div>
  );
}

interface Props {
  status: ProviderStatus;
  isNew: boolean;
  onChange(): void;
}

export function ProviderRow({ status: { provider, key }, isNew, onChange }: Props): ReactElement {
  const { id, name, baseUrl } = provider;
  const [open, setOpen] = useState<'form' | 'models' | undefined>(isNew ? 'models' : undefined);
  const run = (command: 'provider.remove' | 'provider.removeKey'): void =>
    void send(command, { id }).then(onChange, showFailure);
  const onEdited = (): void => {
    setOpen(undefined);
    onChange();
  };
  if (open === 'form') return <ProviderForm provider={provider} canCancel onDone={onEdited} />;
  return (
    <article className="panel" aria-label={name}>
      <Row title={name} about={`${baseUrl} · ${KEY_PLACES[key]}`}>
        {(key === 'keychain' || key === 'memory') && (
          <Button kind="quiet" onClick={() => run('provider.removeKey')}>
            Forget key
          </Button>
        )}
        {!open && <Button onClick={() => setOpen('models')}>Choose a model</Button>}
        <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setOpen('form')} />
        <Confirm question={`Remove ${name} and its key?`} action="Remove" onConfirm={() => run('provider.remove')}>
          <IconButton icon={Trash2} label={`Remove ${name}`} />
        </Confirm>
      </Row>
      {open === 'models' && <ModelPicker provider={id} />}
    </article>
  );
}
