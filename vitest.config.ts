import { defineConfig } from 'vitest/config';

const tier = (name: string, seconds: number, maxWorkers: number) => ({
  test: {
    name,
    maxWorkers,
    include: [`tests/${name}/**/*.test.ts`],
    testTimeout: seconds * 1000,
    hookTimeout: seconds * 1000,
  },
});

export default defineConfig({
  test: {
    setupFiles: ['tests/support/isolate.ts'],
    // The lab's tests mostly wait, and two inferences at once starve each other.
    projects: [tier('unit', 30, 2), tier('lab', 120, 3), tier('model', 300, 1), tier('stress', 120, 2)].map(
      (project) => ({
        ...project,
        extends: true,
      }),
    ),
  },
});
