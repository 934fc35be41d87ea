import type { ReactElement } from 'react';
import { useApp } from '../state/app.ts';

export const WHAT_IS_SENT =
  'your questions and what Steward reads to answer them, such as logs, file names and settings';

/** Says who receives a question, with the model that is chosen now. */
export function Disclosure(): ReactElement {
  const { model, providers } = useApp((app) => app.settings);
  const provider = providers.find(({ id }) => id === model?.provider);
  return (
    <p className="muted disclosure">
      {provider
        ? `${provider.name}, at ${URL.parse(provider.baseUrl)?.host || provider.baseUrl}, receives ${WHAT_IS_SENT}. Passwords and keys that Steward recognises are taken out of what it reads.`
        : 'Your questions are answered on this computer, and go to no provider.'}
    </p>
  );
}
