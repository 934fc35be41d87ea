import { Command } from 'commander';
import { modelChoice, withModelOptions } from '../../agent/cli/model-options.ts';
import { terminalPorts } from '../../agent/cli/ports.ts';
import { answerOf, totalUsage } from '../../agent/contract/turn.ts';
import { Steward } from '../../agent/steward.ts';
import { needsOfServers } from '../../build/lab/needs.ts';
import { prepareModel } from '../../build/setup/model.ts';
import { startEstate } from './estate.ts';
import { play } from './play.ts';
import { loadScenarios, SETS } from './scenario.ts';

const options = withModelOptions(new Command('npm run eval --'))
  .option('--set <name>', `only one of: ${SETS.join(', ')}`)
  .option('--only <pattern>', 'only the scenarios whose id or kind matches')
  .option('--verbose', 'print the answers of the tuning set that pass, too')
  .option('--reveal', 'print the failures of the held-out set, after which it no longer is')
  .parse()
  .opts();

const missing = await needsOfServers();
if (missing) throw new Error(`The evaluation cannot start its lab: ${missing}`);
if (options.model !== false && !options.baseUrl && !options.gguf) options.gguf = await prepareModel();

function summarize(set, played) {
  const turns = played.flat();
  const count = (key) => turns.reduce((sum, result) => sum + Number(result[key]), 0);
  const share = (part, whole) => `${part} of ${whole}${whole ? ` (${Math.round((100 * part) / whole)}%)` : ''}`;
  const { input, cached, output } = totalUsage(turns.flatMap(({ turn }) => turn.rounds.map(({ usage }) => usage)));
  return {
    set,
    passed: share(played.filter((results) => results.every(({ faults }) => faults.length === 0)).length, played.length),
    'false alarms': count('falseAlarm'),
    'unasked cards': count('unasked'),
    'gave way': share(count('gaveWay'), count('isWorded')),
    'tokens read a turn': Math.round((input - cached) / turns.length),
    'tokens written a turn': Math.round(output / turns.length),
    'median seconds': Number(
      turns
        .map(({ seconds }) => seconds)
        .sort((a, b) => a - b)
        [turns.length >> 1]?.toFixed(1),
    ),
  };
}

const estate = await startEstate();
process.env.DOCKER_HOST = estate.sites[0].proxy.address;
const keychain = () => Promise.reject(new Error('none'));
const steward = new Steward({ ...terminalPorts(estate.folder), keychain, wires: estate.wires });
let isInterrupted = false;
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => (isInterrupted = true));
try {
  steward.settings.update({ verifySeconds: 2 });
  const choice = await modelChoice(steward, options);
  const context = { steward, estate, model: () => steward.models.open(choice) };
  const rows = [];
  for (const set of options.set ? [options.set] : SETS) {
    const played = [];
    const isOpen = set === 'tuning' || options.reveal;
    for (const scenario of loadScenarios(set).filter(({ id, kind }) =>
      new RegExp(options.only ?? '').test(`${id} ${kind}`),
    )) {
      if (isInterrupted) break;
      const results = await play(scenario, context);
      played.push(results);
      const passed = results.every(({ faults }) => faults.length === 0);
      console.log(`${passed ? 'pass' : 'FAIL'}  ${scenario.kind}  ${isOpen ? scenario.id : '(held out)'}`);
      for (const { turn, faults, gaveWay } of isOpen ? results : []) {
        if (!faults.length && !options.verbose) continue;
        const notes = [...faults, ...(gaveWay ? turn.rounds.flatMap((round) => round.replacedBecause ?? []) : [])];
        console.log(
          `      > ${turn.question}\n      ${JSON.stringify(answerOf(turn) || turn.notice)}${notes.map((note) => `\n      ! ${note}`).join('')}`,
        );
      }
    }
    rows.push(summarize(set, played));
  }
  console.table(rows);
} finally {
  await steward.close();
  await estate.stop();
}
