export type Json = Record<string, unknown>;

/** Something that a tool acts on. `connection` is the name of a server. */
export interface Target {
  connection: string;
  kind: string;
  id: string;
}

export interface ToolCall {
  tool: string;
  args: Json;
}

export const SEVERITIES = ['critical', 'warning', 'info', 'ok'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What a coded check concluded. The window draws these itself, whatever the model says. */
export interface Finding {
  /** Stable, for scripts: `out_of_memory`, `healthy`, and so on. */
  cause: string;
  severity: Severity;
  target: Target;
  /** One sentence that names the thing and the cause. */
  summary: string;
  evidence: string[];
  /** What a person can do about it. */
  advice?: string;
  /** Its arguments come from the server's own state, never from log text. */
  fix?: ToolCall & { label: string };
}

export interface Fact {
  label: string;
  value: string;
}

export interface Gauge {
  label: string;
  fraction: number;
  detail: string;
}

/** Results are made of these few shapes, so that neither the window nor the terminal knows any tool. */
export type View =
  | { type: 'facts'; facts: Fact[] }
  | { type: 'gauges'; gauges: Gauge[] }
  | { type: 'table'; columns: string[]; rows: string[][] }
  | { type: 'text'; title: string; text: string };

export interface ToolResult {
  /** The answer in a sentence or two, written by code. */
  summary: string;
  findings?: Finding[];
  views?: View[];
}

export const isProblem = ({ severity }: Finding): boolean => severity === 'critical' || severity === 'warning';

export const worstFirst = (findings: Finding[]): Finding[] =>
  findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

export const targetName = ({ connection, id }: Target): string => `${connection}/${id}`;

export function viewText(view: View): string {
  switch (view.type) {
    case 'facts':
      return view.facts.map(({ label, value }) => `${label}: ${value}`).join('\n');
    case 'gauges':
      return view.gauges.map(({ label, detail }) => `${label}: ${detail}`).join('\n');
    case 'table':
      return [view.columns, ...view.rows].map((cells) => cells.join(' | ')).join('\n');
    case 'text':
      return `${view.title}:\n${view.text}`;
  }
}
