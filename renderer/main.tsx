import './ui/theme.css';
import './ui/controls.css';
import { createRoot } from 'react-dom/client';
import { QuickAsk } from './shell/quick-ask.tsx';
import { Shell } from './shell/shell.tsx';
import { connect } from './state/connect.ts';

const isQuickAsk = location.search === '?quick-ask';
if (!isQuickAsk) await connect();
createRoot(document.getElementById('root') as HTMLElement).render(isQuickAsk ? <QuickAsk /> : <Shell />);
