import { join } from 'node:path';
import { app, type NativeImage, nativeImage } from 'electron';

export const icon = (
  name: 'app' | 'tray' | 'tray-waiting' | 'tray-ok' | 'tray-warning' | 'tray-critical',
): NativeImage => nativeImage.createFromPath(join(app.getAppPath(), 'assets', 'icons', `${name}.png`));
