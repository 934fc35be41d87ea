import { Check, Minus } from 'lucide-react';
import type { ReactElement } from 'react';
import type { ServerTest } from '../../agent/contract/state.ts';
import { Notice } from '../ui/feedback.tsx';
import { Button } from '../ui/inputs.tsx';
import { Facts, intoView } from '../ui/layout.tsx';

/** What a test found there, or the key that has to be accepted first. */
export function ServerTestView({
  test,
  onAccept,
}: {
  test: ServerTest;
  onAccept(fingerprint: string): void;
}): ReactElement {
  if ('unknownKey' in test) {
    const { host, type, fingerprint } = test.unknownKey;
    return (
      <section className="card panel stack warning" aria-label="Host key" ref={intoView}>
        <h2>Is this your server's key?</h2>
        <Facts
          facts={[
            { label: 'Host', value: host },
            { label: 'Kind', value: type },
            { label: 'Fingerprint', value: fingerprint },
          ]}
        />
        <p>
          Steward has not seen it before, and has sent no password. To compare, run{' '}
          <code>ssh-keygen -lf /etc/ssh/ssh_host_{/ed25519|ecdsa/.exec(type)?.[0] ?? 'rsa'}_key.pub</code> on the
          server.
        </p>
        <div className="actions">
          <Button kind="primary" onClick={() => onAccept(fingerprint)}>
            Trust this key
          </Button>
        </div>
      </section>
    );
  }
  return (
    <>
      <ul className="inventory" aria-label="Found there">
        {test.inventory.map(({ name, isThere, detail }) => (
          <li key={name}>
            {isThere ? (
              <Check className="toned ok" role="img" aria-label="Yes" />
            ) : (
              <Minus className="muted" role="img" aria-label="No" />
            )}
            <span>{name}</span>
            <span className="muted">{detail}</span>
          </li>
        ))}
      </ul>
      {test.isSecretUnsaved && (
        <Notice tone="warning">
          The keychain is locked or missing, so its password or token is kept only until Steward quits.
        </Notice>
      )}
    </>
  );
}
