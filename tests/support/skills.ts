import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const skillText = (name, metadata = {}) =>
  `---\nname: ${name}\ndescription: Reports on the fish tank.\nmetadata:\n${Object.entries(metadata)
    .map(([key, value]) => `  steward.${key}: ${value}\n`)
    .join('')}---\n\nFeed the fish first.\n`;

export function writeSkill(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}
