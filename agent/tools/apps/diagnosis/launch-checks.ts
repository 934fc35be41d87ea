// Faults in how an app is set up, which keep it from starting.
import { variablesOf } from '../../../connections/docker/engine.ts';
import { publishedPorts } from '../describe.ts';
import { type Check, mountIn, pathsIn, said } from './cause.ts';
import { NOT_THERE, PERMISSION_DENIED, PORT_TAKEN, WRONG_ARCHITECTURE } from './log-signs.ts';

const CANNOT_EXECUTE =
  /executable file not found|exec: ".*": (?:stat|permission denied)|^exec \S+: no such file|exec user process caused/;
const NOT_FOUND = /([\w./-]{1,80}): (?:command )?not found$/;
const SHELL_CANNOT_RUN = [126, 127];
const PORT = /(?:(?:\d+\.){3}\d+|\]|::|localhost|\*|tcp ):(\d{2,5})\b|\bport[ =:]+(\d{2,5})\b/i;
const VARIABLE = '(?<![\\w-])([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Z]{2,}(?=: (?:parameter|unbound)))\\b';
const UNSET =
  'not (?:been )?(?:set|defined|specified|provided|configured|found)|unset|undefined|required|missing|empty|must be (?:set|defined|provided|specified)|unbound variable';
const UNSET_VARIABLE = [
  new RegExp(`${VARIABLE}[^.]{0,40}?(?:${UNSET})`),
  new RegExp(
    `(?:[Mm]issing|[Rr]equired|[Mm]ust (?:set|specify|provide)|[Pp]lease set|need to (?:set|specify)|KeyError)[^.]{0,50}?${VARIABLE}`,
  ),
  /(?:env|environment) var(?:iable)? ['"]?([A-Z][A-Z0-9_]+)['"]? (?:is )?(?:not set|missing|required)/,
];

export const wrongArchitecture: Check = (evidence) => {
  const line = said(evidence, WRONG_ARCHITECTURE);
  if (!line) return undefined;
  return {
    cause: 'wrong_architecture',
    because: 'its program was built for another processor architecture than this server has',
    evidence: [`Image: ${evidence.app.image}`, line],
    advice: "Use an image that is built for this server's architecture.",
  };
};

export const badCommand: Check = (evidence) => {
  const { container, exitCode } = evidence;
  const refusal = said(evidence, CANNOT_EXECUTE);
  // Docker gives these codes to its own refusals too, such as a mount that failed.
  const shellGaveUp = SHELL_CANNOT_RUN.includes(exitCode ?? 0) && !container.State.Error;
  if (!refusal && !shellGaveUp) return undefined;
  const line = refusal ?? said(evidence, NOT_FOUND);
  const program = refusal ? container.Path : NOT_FOUND.exec(line ?? '')?.[1];
  return {
    cause: 'bad_command',
    because: `its start command${program ? `, ${program},` : ''} is not found in the image or cannot be run`,
    evidence: [line ?? evidence.lastWords[0]],
    advice: "Correct the container's command or entrypoint.",
  };
};

export const portTaken: Check = (evidence) => {
  const line = said(evidence, PORT_TAKEN);
  if (!line) return undefined;
  // Many programs name the port only in the line before the error, which Docker can log after it if the streams differ.
  const at = evidence.lastWords.indexOf(line);
  const named = PORT.exec([at, at + 1, at - 1].map((each) => evidence.lastWords[each]).join('\n'));
  const published = publishedPorts(evidence.container);
  const port = named?.[1] ?? named?.[2] ?? (published.length === 1 ? published[0]?.host : undefined);
  const holder = evidence.neighbours.find(({ ports, state }) => state === 'running' && ports.includes(Number(port)));
  return {
    cause: 'port_taken',
    because: `${port ? `port ${port}` : 'its port'} is already in use by ${holder?.name ?? 'another program'}`,
    evidence: [line],
    advice: 'Give it another port, or stop whatever holds this one.',
  };
};

export const permissionDenied: Check = (evidence) => {
  const line = said(evidence, PERMISSION_DENIED);
  const mount = line ? mountIn(line, evidence.mounts) : undefined;
  const path = mount?.destination ?? pathsIn(line ?? '').at(-1);
  // A running app refuses its own visitors in the same words.
  if (!line || (!mount && (evidence.condition === 'up' || !path))) return undefined;
  const user = evidence.container.Config.User || variablesOf(evidence.container).PUID;
  const isReadOnly = mount?.isWritable === false;
  return {
    cause: 'permission_denied',
    because: `it has no permission to use ${path}${isReadOnly ? ', which is mounted read-only' : ''}`,
    evidence: [
      mount && `${mount.destination} is ${mount.source} on the server`,
      user && `It runs as user ${user}`,
      line,
    ],
    advice: isReadOnly
      ? 'Mount the folder writable.'
      : `Give ${user ? `user ${user}` : "the app's user"} access to ${mount?.source ?? path}.`,
  };
};

export const missingMount: Check = (evidence) => {
  const { mounts, container } = evidence;
  const gone = mounts.find(
    ({ disk, source }) =>
      disk === 'missing' || (NOT_THERE.test(container.State.Error) && container.State.Error.includes(source)),
  );
  if (gone) {
    return {
      cause: 'missing_mount',
      because: `the folder ${gone.source}, which it mounts at ${gone.destination}, is missing on the server`,
      evidence: [container.State.Error || undefined],
      advice: 'Mount the disk or share that holds it, or correct the path.',
    };
  }
  const line =
    evidence.condition === 'up' ? undefined : evidence.lastWords.slice(0, 3).find((words) => NOT_THERE.test(words));
  const path = pathsIn(line ?? '').findLast((candidate) => !/^\/(usr\/)?s?bin\//.test(candidate));
  if (!line || !path) return undefined;
  const mount = mountIn(line, mounts);
  return {
    cause: 'missing_mount',
    because: `${path} is missing${mount ? ` from its mount ${mount.destination}` : ', and nothing is mounted there'}`,
    evidence: [mount && `${mount.destination} is ${mount.source} on the server`, line],
    advice: mount
      ? `Check that the disk behind ${mount.source} is mounted and holds the file.`
      : 'Add the volume that should provide it.',
  };
};

export const missingVariable: Check = ({ lastWords, container }) => {
  const variables = variablesOf(container);
  for (const line of lastWords.slice(0, 8)) {
    const name = UNSET_VARIABLE.map((pattern) => pattern.exec(line)?.[1]).find((found) => found && !variables[found]);
    if (!name || /\bwarn(ing)?\b|default/i.test(line)) continue;
    return {
      cause: 'missing_variable',
      because: `the environment variable ${name.slice(0, 80)} is missing`,
      evidence: [line],
      advice: 'Set it in the Compose or env file, then recreate the container.',
    };
  }
  return undefined;
};
