import { appOrProject } from '../../connections/apps.ts';
import { type View, worstFirst } from '../../contract/result.ts';
import { appInput } from '../inputs.ts';
import { diagnoseOnDashboard } from '../services/diagnose.ts';
import { appOnDashboard } from '../services/hand-over.ts';
import { CORE, readTool } from '../tool.ts';
import { findingsOf } from './diagnosis/diagnose.ts';
import { type Evidence, gatherEvidence } from './diagnosis/evidence.ts';
import { logText } from './log-lines.ts';

const LOG_LINES_SHOWN = 15;

function logView({ app, recentLog }: Evidence): View[] {
  const text = logText(recentLog).split('\n').slice(-LOG_LINES_SHOWN).join('\n');
  return text ? [{ type: 'text', title: `End of the log of ${app.name}`, text }] : [];
}

export const diagnoseApp = readTool({
  name: 'diagnose_app',
  family: CORE,
  tier: 'read',
  description: 'Find out whether an app is healthy and, if not, the cause and the fix.',
  input: appInput,
  intents: [
    {
      command: 'diagnose {app}',
      args: { name: '{app}' },
      isDefault: true,
      takes: 'project',
      phrasings: [
        'why is {app} down',
        'what is wrong with {app}',
        'why does {app} keep restarting',
        '{app} keeps crashing',
        '{app} is not working',
        'is {app} ok',
        'is {app} running',
        'is {app} up and healthy',
        '{app} will not start',
        'why did {app} stop',
        'check {app}',
        'fix {app}',
        'what happened to {app}',
        'I cannot reach {app}',
        '{app} is broken',
        '{app} died',
        'status of {app}',
        'how is {app} doing',
        'troubleshoot {app}',
        'stop {app} from crashing',
        'should I restart {app}',
        'does {app} need a restart',
        'is {app} alive and responding',
        '{app} gives an error',
        '{app} is slow',
        '{app} does not load',
        'take a look at {app}',
        'warum läuft {app} nicht',
        'was ist mit {app} los',
        'por qué no funciona {app}',
        'qué le pasa a {app}',
        'pourquoi {app} ne marche pas',
        'perché {app} non funziona',
        'por que {app} não funciona',
        'waarom werkt {app} niet',
      ],
    },
  ],
  label: ({ name }) => `Diagnose ${name}`,
  async run(query, context) {
    const { homelab } = context;
    const elsewhere = await appOnDashboard(query, context);
    if (elsewhere) return diagnoseOnDashboard(elsewhere);
    const apps = appOrProject(await homelab.findApps(query), query.name);

    const gathered = await Promise.all(apps.map((app) => gatherEvidence(app)));
    const all = worstFirst(gathered.flatMap(findingsOf));
    const unwell = all.filter(({ severity }) => severity !== 'ok');
    const findings = unwell.length ? unwell : all;
    const isWholeProjectWell = apps.length > 1 && unwell.length === 0;
    return {
      summary: isWholeProjectWell
        ? `All ${apps.length} parts of ${apps[0].project} are running and healthy.`
        : findings.map(({ summary }) => summary).join(' '),
      findings,
      views: gathered.filter(({ app }) => unwell.some(({ target }) => target.id === app.name)).flatMap(logView),
    };
  },
});
