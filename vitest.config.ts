import { defineConfig } from 'vitest/config';

const tier = (name: string, seconds: number) => ({
  test: { name, include: [`tests/${name}/**/*.test.ts`], testTimeout: seconds * 1000, hookTimeout: seconds * 1000 },
});

export default defineConfig({
  test: {
    setupFiles: ['tests/support/isolate.ts'],
    // Two inferences at once starve each other.
    fileParallelism: false,
    projects: [tier('unit', 30), tier('lab', 120), tier('model', 300)].map((project) => ({
      ...project,
      extends: true,
    })),
  },
});
