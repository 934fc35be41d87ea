/** Compose expands `$` between double quotes, and cannot end on a backslash between single ones. */
const quoted = (value: string): string =>
  /^[\w.:/@+-]*$/.test(value) ? value : `"${value.replace(/[\\"$]/g, '\\$&')}"`;

/** The env file with these variables set. All else stays as it is, line ends too. */
export function withVariables(text: string, variables: Record<string, string>): string {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  return Object.entries(variables).reduce((soFar, [name, value]) => {
    const assignment = new RegExp(
      String.raw`^(\uFEFF?[ \t]*(?:export[ \t]+)?${name}[ \t]*=[ \t]*)(?:"(?:\\.|[^"\\])*"|'[^']*'|.*?(?=[ \t]+#|$))`,
      'gm',
    );
    if (soFar.match(assignment)) return soFar.replace(assignment, (_, lead) => lead + quoted(value));
    return `${soFar}${soFar === '' || soFar.endsWith('\n') ? '' : lineEnd}${name}=${quoted(value)}${lineEnd}`;
  }, text);
}
