import { type ReactElement, useState } from 'react';
import type { SignInCode } from '../../agent/contract/state.ts';
import { act, send } from '../state/bridge.ts';
import { Failure, Spinner } from '../ui/feedback.tsx';
import { Button } from '../ui/inputs.tsx';
import { useTask } from '../ui/use-task.ts';

export function SignIn({ id, onDone }: { id: string; onDone(): void }): ReactElement {
  const [{ error, isBusy }, track] = useTask();
  const [shown, setShown] = useState<SignInCode>();
  async function signIn(): Promise<void> {
    setShown(await send('provider.startSignIn', { id }));
    await send('provider.finishSignIn', {}).finally(() => setShown(undefined));
    onDone();
  }
  return (
    <div className="row-extra stack">
      {shown ? (
        <div className="inline" role="status">
          <Spinner label="Waiting for GitHub" />
          <p className="grow">
            Open{' '}
            <a href={shown.url} target="_blank" rel="noreferrer">
              {shown.url}
            </a>{' '}
            and type <code className="sign-in-code">{shown.code}</code>
          </p>
          <Button onClick={() => navigator.clipboard.writeText(shown.code)}>Copy the code</Button>
          <Button kind="quiet" onClick={() => act('provider.cancelSignIn', {})}>
            Cancel
          </Button>
        </div>
      ) : (
        <div className="actions">
          <Button kind="primary" disabled={isBusy} onClick={() => track(signIn())}>
            Sign in with GitHub
          </Button>
        </div>
      )}
      <Failure of={error} />
    </div>
  );
}
