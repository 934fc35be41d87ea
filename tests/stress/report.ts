export function countsOf(words) {
  const groups = Object.entries(Object.groupBy(words, (word) => word));
  return Object.fromEntries(groups.map(([word, all]) => [word, all.length]).sort());
}

export function report(title, figures) {
  const lines = Object.entries(figures).map(([name, value]) => `${String(value).padStart(6)}  ${name}`);
  process.stdout.write(`\n${title}\n${lines.join('\n')}\n`);
}
