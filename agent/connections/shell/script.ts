/** Shell text that is safe to run, because nothing got into it but through `sh`. */
export interface Script {
  readonly source: string;
}

type Part = string | number | Script | Part[];

function quoted(text: string): string {
  if (text.includes('\0')) throw new Error('A name or a text holds a NUL character, which no command can take.');
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

function sourceOf(part: Part): string {
  if (Array.isArray(part)) return part.map(sourceOf).join(' ');
  if (typeof part === 'object') return part.source;
  // No quoting keeps a program from reading it as an option.
  if (String(part).startsWith('-'))
    throw new Error(`"${part}" cannot be used as a name, because it starts with a dash.`);
  return quoted(String(part));
}

/** Each value becomes exactly one word, and a list one word for each item. Put none between quotes of your own. */
export const sh = (literals: TemplateStringsArray, ...parts: Part[]): Script => ({
  source: String.raw(literals, ...parts.map(sourceOf)),
});

/** A path as one word, which may start with a dash. */
export const path = (name: string): Script => verbatim(name.startsWith('-') ? `./${name}` : name);

/** Any text as one word, for a place where a leading dash means nothing. */
export const verbatim = (text: string): Script => ({ source: quoted(text) });

/** Writes any text to standard output. printf is built in, so the text never shows in the list of processes. */
export const print = (text: string): Script => sh`printf %s ${verbatim(text)}`;

export const lines = (scripts: Script[]): Script => ({ source: scripts.map(({ source }) => source).join('\n') });

export const exported = (variables: Record<string, string>): Script => ({
  source: Object.entries(variables)
    .map((variable) => `export ${quoted(variable.join('='))}\n`)
    .join(''),
});

/**
 * Runs to its end even if the connection drops, where a program would die on its next line of output.
 * Errors join the output, and the status is the script's own.
 */
export const outlastingTheLink = (script: Script): Script => sh`exec 4>&1
  exit "$({ { ( ${script}
  ) 2>&1 4>&- 5>&-; echo $? >&5; } | { cat >&4; cat >/dev/null; } 5>&- >/dev/null; } 5>&1)"`;

/** Succeeds if the program is installed. */
export const has = (program: string): Script => sh`command -v ${program} >/dev/null`;
