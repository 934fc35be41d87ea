import { serve } from '../agent/models/local/engine/serve.ts';

serve({
  send: (message) => process.parentPort.postMessage(message),
  onMessage: (listener) => void process.parentPort.on('message', ({ data }) => listener(data)),
});
