/** electron-builder's `beforeBuild` hook. False tells it to neither rebuild nor collect node_modules: stage.ts has. */
export default () => false;
