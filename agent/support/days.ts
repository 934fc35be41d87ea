const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

/** How a day can be given, for whoever has to find one in a sentence. */
export const DAY = String.raw`today|yesterday|last night|this morning|\d{1,3} days? ago|(?:last )?(?:${WEEKDAYS.join('|')})|\d{4}-\d\d-\d\d|(?:this|last|past) week`;

export const DAY_HINT = 'Give today, yesterday, a weekday, "3 days ago", "last week" or a date such as 2026-03-14';

export interface Span {
  since: number;
  until: number;
}

/** The time that a day covers on this computer's clock. Undefined if the text names none. */
export function spanOf(typed: string, now = new Date()): Span | undefined {
  const text = typed.trim().toLowerCase().replace(/\s+/g, ' ');
  if (!new RegExp(`^(?:${DAY})$`).test(text)) return undefined;
  const ago = (days: number, hour = 0): number =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - days, hour).getTime();
  if (text === 'last night') return { since: ago(1, 18), until: ago(0, 9) };
  if (text.endsWith('week')) return { since: ago(7), until: ago(-1) };
  if (/^\d{4}-/.test(text)) {
    const day = new Date(`${text}T00:00`);
    return day.toLocaleDateString('sv') === text ? spanOf('today', day) : undefined;
  }
  const weekday = WEEKDAYS.indexOf(text.replace('last ', ''));
  const days =
    weekday >= 0 ? (now.getDay() - weekday + 7) % 7 || 7 : Number.parseInt(text, 10) || Number(text === 'yesterday');
  return { since: ago(days), until: ago(days - 1) };
}

export const dateOf = (time: number): string => new Date(time).toLocaleString('sv').slice(0, 16);
