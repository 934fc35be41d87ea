import { type ReactElement, useEffect, useId, useState } from 'react';
import type { CommandArguments } from '../../agent/contract/commands.ts';
import type { Settings, SshConnection } from '../../agent/contract/settings.ts';
import type { ServerTest } from '../../agent/contract/state.ts';
import { send } from '../state/bridge.ts';
import { Failure } from '../ui/feedback.tsx';
import { Field, Form, FormActions } from '../ui/inputs.tsx';
import { useTask } from '../ui/use-task.ts';
import { ServerTestView } from './server-test.tsx';

type Fields = Record<string, string | undefined>;

interface Props<Saved> {
  saved: Saved;
  onSaved(name: string, test: ServerTest): void;
  onCancel?(): void;
}

const KEPT = 'Leave it empty to keep the saved one.';

function SudoFields({ isOn, hint }: { isOn?: boolean; hint: string }): ReactElement {
  const [usesSudo, setUsesSudo] = useState(isOn ?? false);
  return (
    <>
      <label className="inline">
        <input type="checkbox" name="sudo" checked={usesSudo} onChange={({ target }) => setUsesSudo(target.checked)} />
        <span>
          Let Steward use sudo <span className="muted">for drive health, system updates, services and reboots</span>
        </span>
      </label>
      {usesSudo && (
        <Field label="Password for sudo" name="sudoPassword" type="password" autoComplete="off" hint={hint} />
      )}
    </>
  );
}

const AppsFolderField = ({ value }: { value?: string }): ReactElement => (
  <Field
    label="Folder for new apps"
    name="appsFolder"
    defaultValue={value}
    placeholder="~/apps"
    hint="Each app that Steward installs gets a folder in here, with its Compose file."
  />
);

export function ServerForm({ saved, onSaved, onCancel }: Props<SshConnection | undefined>): ReactElement {
  const [{ value: test, error, isBusy }, track] = useTask<ServerTest>();
  const [{ value: aliases = [] }, trackAliases] = useTask<string[]>();
  const [login, setLogin] = useState<string>(saved?.login ?? 'key');
  const [sent, setSent] = useState<CommandArguments<'server.save'>>();
  const listId = useId();
  useEffect(() => trackAliases(send('server.aliases', {})), [trackAliases]);

  async function save(input: CommandArguments<'server.save'>): Promise<ServerTest> {
    setSent(input);
    const result = await send('server.save', input);
    if ('inventory' in result) onSaved(input.connection.name, result);
    return result;
  }
  const submit = ({
    name = '',
    address = '',
    identity,
    jump,
    appsFolder,
    sudo,
    password,
    sudoPassword,
  }: Fields): void =>
    track(
      save({
        connection: { ...saved, kind: 'ssh', name, address, login, identity, jump, appsFolder, sudo: Boolean(sudo) },
        replaces: saved?.name,
        password,
        sudoPassword,
      }),
    );

  return (
    <Form className="panel padded stack" onSubmit={submit}>
      <div className="pair">
        <Field
          label="Name"
          name="name"
          required
          defaultValue={saved?.name}
          placeholder="nas"
          hint="What you will call it in a question."
        />
        <Field
          label="Address"
          name="address"
          required
          list={listId}
          defaultValue={saved?.address}
          placeholder="admin@192.168.1.10"
          hint="user@host:port, or an alias from ~/.ssh/config."
        />
      </div>
      <datalist id={listId}>
        {aliases.map((alias) => (
          <option key={alias} value={alias} />
        ))}
      </datalist>
      <label className="inline">
        Log in with
        <select value={login} onChange={({ target }) => setLogin(target.value)}>
          <option value="key">A key, or the SSH agent</option>
          <option value="password">A password</option>
        </select>
      </label>
      {login === 'key' ? (
        <div className="pair">
          <Field
            label="Key file"
            name="identity"
            defaultValue={saved?.identity}
            placeholder="~/.ssh/id_ed25519"
            hint="Leave it empty for the agent and your usual keys."
          />
          <Field
            label="Passphrase"
            name="password"
            type="password"
            autoComplete="off"
            hint={saved ? KEPT : "If the key has one. It goes to the system's keychain."}
          />
        </div>
      ) : (
        <Field
          label="Password"
          name="password"
          type="password"
          autoComplete="off"
          hint={saved ? KEPT : "It goes to the system's keychain."}
        />
      )}
      <SudoFields
        isOn={saved?.sudo}
        hint={saved?.sudo ? KEPT : 'Leave it empty if sudo needs none, or takes the password above.'}
      />
      <div className="pair">
        <Field
          label="Jump host"
          name="jump"
          defaultValue={saved?.jump}
          placeholder="me@gateway"
          hint="Only if the server is behind one."
        />
        <AppsFolderField value={saved?.appsFolder} />
      </div>
      <Failure of={error} />
      {test && sent && !isBusy && (
        <ServerTestView test={test} onAccept={(fingerprint) => track(save({ ...sent, accepted: [fingerprint] }))} />
      )}
      <FormActions isBusy={isBusy} label="Test and save" onCancel={onCancel} />
    </Form>
  );
}

export function ThisComputerForm({ saved, onSaved, onCancel }: Props<Settings['thisComputer']>): ReactElement {
  const [{ error, isBusy }, track] = useTask();
  const save = async ({ sudo, sudoPassword, appsFolder }: Fields): Promise<void> =>
    onSaved('', await send('server.saveThisComputer', { sudo: Boolean(sudo), sudoPassword, appsFolder }));
  return (
    <Form className="panel padded stack" onSubmit={(fields) => track(save(fields))}>
      <strong>This computer</strong>
      <SudoFields isOn={saved.sudo} hint={saved.sudo ? KEPT : "It goes to the system's keychain."} />
      <AppsFolderField value={saved.appsFolder} />
      <Failure of={error} />
      <FormActions isBusy={isBusy} onCancel={onCancel} />
    </Form>
  );
}
