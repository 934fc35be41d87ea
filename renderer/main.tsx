import './ui/theme.css';
import './ui/controls.css';
import { createRoot } from 'react-dom/client';
import { Shell } from './shell/shell.tsx';
import { connect } from './state/connect.ts';

await connect();
createRoot(document.getElementById('root') as HTMLElement).render(<Shell />);
