import { messageOf, shorten } from '../../contract/format.ts';
import { OfflineError } from '../../host/network.ts';
import { rootCause } from '../../support/errors.ts';
import type { Endpoint } from './endpoint.ts';

function adviceFor(status: number, message: string): string {
  if (status === 401 || status === 403) return 'Check its key: in Settings, or in STEWARD_API_KEY on the command line.';
  if (status === 402 || /quota|credit/i.test(message)) return 'Check the balance of your account there.';
  if (status === 404) return "Check the address and the model's name.";
  if (status === 429 || status >= 500) return 'It was tried three times. Try again in a moment.';
  if (/context|too long/i.test(message)) return "Start a new chat, or set the model's context window in Settings.";
  if (/tool/i.test(message)) return 'Set this model to guided in Settings, or pass --guided.';
  return 'Check the model and the address in Settings.';
}

/** Says what went wrong with a provider, and what to do about it. */
export function providerError(error: unknown, { name, baseUrl, key }: Endpoint): Error {
  if (!(error instanceof Error)) return new Error(String(error));
  const cause = rootCause(error);
  if (cause instanceof OfflineError) return cause;
  const said = shorten(key ? messageOf(cause).replaceAll(key, '[key]') : messageOf(cause), 300).replace(/\.$/, '');
  if ('status' in error && typeof error.status === 'number')
    return new Error(`${name} answered ${said}. ${adviceFor(error.status, said)}`);
  if (cause === error) return new Error(`${name} failed: ${said}. Try again.`);
  return new Error(
    `${name} cannot be reached at ${baseUrl} (${said || 'no answer'}). Check that it is running and that the address is right.`,
  );
}
