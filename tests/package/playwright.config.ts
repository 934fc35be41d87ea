import { defineConfig } from '@playwright/test';

export default defineConfig({
  outputDir: '../../test-results/package',
  // Two inferences at once would starve each other.
  workers: 1,
  timeout: 600_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
});
