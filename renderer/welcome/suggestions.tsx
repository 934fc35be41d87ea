import './welcome.css';
import type { ReactElement } from 'react';
import { ask } from '../chat/ask.ts';
import { Button } from '../ui/inputs.tsx';

const QUESTIONS = ['Is everything OK?', 'What is running?', 'How much disk space is left?', 'Any updates waiting?'];

export const Suggestions = (): ReactElement => (
  <div className="scroller welcome">
    <h2>What should I look at?</h2>
    <p className="muted">Name an app that is misbehaving, or start with one of these.</p>
    <div className="actions">
      {QUESTIONS.map((question) => (
        <Button key={question} onClick={() => ask(question)}>
          {question}
        </Button>
      ))}
    </div>
  </div>
);
