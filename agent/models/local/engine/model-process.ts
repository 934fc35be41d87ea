import { serve } from './serve.ts';

// Ctrl+C reaches the whole process group, and stopping a turn is the parent's business.
process.on('SIGINT', () => {});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
serve({
  send: (message) => void process.send?.(message),
  onMessage: (listener) => void process.on('message', listener),
});
