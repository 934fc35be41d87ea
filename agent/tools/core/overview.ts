import { z } from 'zod';
import type { App } from '../../connections/apps.ts';
import type { Homelab } from '../../connections/homelab.ts';
import type { Server, Vitals } from '../../connections/server.ts';
import { formatList, messageOf, plural } from '../../contract/format.ts';
import { type Finding, isProblem, type ToolResult, worstFirst } from '../../contract/result.ts';
import { runningCount } from '../apps/describe.ts';
import { findTrouble } from '../apps/diagnosis/diagnose.ts';
import { onServer } from '../inputs.ts';
import { CORE, readTool } from '../tool.ts';
import { describeDisks, describeLoad, describeMemory, vitalsFindings, vitalsGauges } from './vitals.ts';

const MAX_FINDINGS = 12;

interface Survey {
  server: Server;
  vitals: Vitals;
  apps?: App[];
  findings: Finding[];
}

async function survey(server: Server, homelab: Homelab): Promise<Survey> {
  const [vitals, apps] = await Promise.all([server.vitals(), homelab.appsOn(server).catch(messageOf)]);
  const findings = vitalsFindings(server, vitals);
  if (typeof apps !== 'string') return { server, vitals, apps, findings: [...findings, ...(await findTrouble(apps))] };
  const target = { connection: server.name, kind: 'server', id: server.name };
  return {
    server,
    vitals,
    findings: [...findings, { cause: 'no_docker', severity: 'info', target, summary: apps, evidence: [] }],
  };
}

function summarize(surveys: Survey[], findings: Finding[]): string {
  const problems = findings.filter(isProblem).map(({ target }) => target.id);
  const names = formatList([...new Set(problems)], { limit: 5 });
  const verdict = problems.length
    ? `${plural(problems.length, 'thing')} to look at: ${names}.`
    : 'Nothing needs attention.';
  const apps = surveys.some((each) => each.apps) ? runningCount(surveys.flatMap((each) => each.apps ?? [])) : '';
  const cut = findings.length > MAX_FINDINGS ? `The worst ${MAX_FINDINGS} are shown.` : '';
  return [verdict, apps, cut].filter(Boolean).join(' ');
}

const DESCRIBE = { disks: describeDisks, memory: describeMemory, load: describeLoad };

export const overview = readTool({
  name: 'overview',
  family: CORE,
  tier: 'read',
  description: 'Load, memory, disks and apps, and what needs attention.',
  input: z.strictObject({ only: z.enum(['disks', 'memory', 'load']).optional(), ...onServer }),
  intents: [
    {
      command: 'check everything',
      isDefault: true,
      args: {},
      phrasings: [
        'is everything ok',
        'is everything healthy and working fine',
        'anything wrong',
        'what needs attention',
        'how is my server doing',
        'how are things',
        'status report',
        'give me an overview',
        'any problems or issues with the server',
        'health check of the system',
        'what is broken',
        'did anything crash',
        'something is wrong with my nas',
        'how is the homelab',
        'all good',
        'anything I should worry about',
        'ist alles in Ordnung',
        'wie geht es dem Server',
        'gibt es Probleme',
        'está todo bien',
        'cómo está el servidor',
        'hay algún problema',
        'est-ce que tout va bien',
        'comment va le serveur',
        'va tutto bene',
        'está tudo bem',
        'is alles in orde',
      ],
    },
    {
      command: 'disk space',
      args: { only: 'disks' },
      phrasings: [
        'how much space is left',
        'disk space',
        'free storage',
        'are the disks full',
        'is my drive filling up',
        'am I running out of space',
        'how much room is left on the drives',
        'disk usage',
        'wie viel Speicherplatz ist frei',
        'ist die Festplatte voll',
        'wie viel Platz',
        'cuánto espacio queda en el disco',
        "combien d'espace disque reste",
        'quanto spazio su disco',
        'quanto espaço em disco',
        'hoeveel schijfruimte',
      ],
    },
    {
      command: 'memory use',
      args: { only: 'memory' },
      phrasings: [
        'how much memory is free',
        'ram usage',
        'am I low on memory',
        'how much ram is used',
        'wie viel Arbeitsspeicher',
        'cuánta memoria libre',
        'combien de mémoire',
      ],
    },
    {
      command: 'cpu load',
      args: { only: 'load' },
      phrasings: [
        'cpu load',
        'load average',
        'what is the load',
        'how busy is the processor',
        'cpu usage',
        'is the server overloaded',
        'server uptime',
        'wie hoch ist die Auslastung',
      ],
    },
  ],
  label: ({ only }) => (only ? `Check ${only}` : 'Check everything'),
  async run({ only, server }, { homelab }): Promise<ToolResult> {
    if (only) {
      const measured = await Promise.all(
        homelab.servers(server).map(async (each) => ({ server: each, vitals: await each.vitals() })),
      );
      return {
        summary: measured.map(({ vitals }) => DESCRIBE[only](vitals)).join(' '),
        findings: measured.flatMap((each) => vitalsFindings(each.server, each.vitals, only)),
        views: measured.map(({ vitals }) => ({ type: 'gauges', gauges: vitalsGauges(vitals, only) })),
      };
    }
    const surveys = await Promise.all(homelab.servers(server).map((each) => survey(each, homelab)));
    const findings = worstFirst(surveys.flatMap((each) => each.findings));
    return {
      summary: summarize(surveys, findings),
      findings: findings
        .slice(0, MAX_FINDINGS)
        .map((finding) => ({ ...finding, evidence: finding.evidence.slice(-1) })),
      views: surveys.map(({ vitals }) => ({ type: 'gauges', gauges: vitalsGauges(vitals) })),
    };
  },
});
