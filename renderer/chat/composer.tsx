import { ArrowUp, ClipboardList, Play, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactElement, useEffect, useMemo, useRef } from 'react';
import { KEY_WARNING, keysIn } from '../../agent/contract/secret-shapes.ts';
import type { Chat, Turn } from '../../agent/contract/turn.ts';
import { act, send } from '../state/bridge.ts';
import { editDraft, NEW_CHAT, useDrafts } from '../state/drafts.ts';
import { Notice } from '../ui/feedback.tsx';
import { Button, IconButton } from '../ui/inputs.tsx';
import { ask, modeOf } from './ask.ts';
import { ContextDonut } from './context-donut.tsx';
import { EffortMenu } from './effort-menu.tsx';
import { ModelMenu } from './model-menu.tsx';
import { UsageLine } from './usage-line.tsx';

const MODE_HINTS = {
  plan: 'Steward investigates and lists its steps, but changes nothing. Click for Execute.',
  execute: 'Steward makes the changes that you approve. Click for Plan.',
};

function ModeButton({ chat }: { chat?: Chat }): ReactElement {
  const mode = modeOf(chat?.id);
  const other = mode === 'plan' ? 'execute' : 'plan';
  const toggle = (): void =>
    chat ? act('chat.setMode', { id: chat.id, mode: other }) : editDraft(NEW_CHAT, { mode: other });
  return (
    <Button kind="quiet" className={mode} title={MODE_HINTS[mode]} onClick={toggle}>
      {mode === 'plan' ? <ClipboardList /> : <Play />}
      {mode === 'plan' ? 'Plan' : 'Execute'}
    </Button>
  );
}

export function Composer({ chat, turns }: { chat?: Chat; turns: Turn[] }): ReactElement {
  const box = chat?.id ?? NEW_CHAT;
  const { text = '', problem, isReturned } = useDrafts((drafts) => drafts[box]) ?? {};
  const field = useRef<HTMLTextAreaElement>(null);
  const keys = useMemo(() => keysIn(text), [text]);
  const isTyping = text !== '';
  const stop = (): void => chat && act('chat.stop', { id: chat.id });

  useEffect(() => void (box && field.current?.focus()), [box]);
  // A model that cannot load says so once the question is sent.
  useEffect(() => void (isTyping && send('model.warm', {}).catch(() => {})), [isTyping]);

  async function submit(withoutModel = false): Promise<void> {
    if (!text.trim()) return;
    editDraft(box, { text: '' });
    if (!(await ask(text, chat?.id, withoutModel))) editDraft(box, { text });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape' && chat?.running) stop();
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (keys.length === 0) void submit();
  }

  const removeKeys = (): void =>
    editDraft(box, { text: keys.reduce((rest, key) => rest.replaceAll(key, '[redacted]'), text) });

  return (
    <div className="composer column">
      {problem && (
        <Notice
          tone="critical"
          action={isReturned && <Button onClick={() => submit(true)}>Answer without a model</Button>}
        >
          {problem}
        </Notice>
      )}
      {keys.length > 0 && (
        <Notice
          tone="warning"
          action={
            <>
              <Button onClick={removeKeys}>Remove it</Button>
              <Button kind="quiet" onClick={() => submit()}>
                Send anyway
              </Button>
            </>
          }
        >
          {KEY_WARNING}
        </Notice>
      )}
      <div className="composer-box panel">
        <textarea
          ref={field}
          aria-label="Question"
          placeholder={chat ? 'Ask a follow-up' : 'Ask about your server or one of its apps'}
          value={text}
          onChange={(event) => editDraft(box, { text: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <div className="inline">
          <ModeButton chat={chat} />
          <ModelMenu />
          <EffortMenu />
          <span className="grow" />
          <ContextDonut turns={turns} />
          {chat?.running ? (
            <IconButton kind="primary" icon={Square} label="Stop" onClick={stop} />
          ) : (
            <IconButton
              kind="primary"
              icon={ArrowUp}
              label="Send"
              disabled={!text.trim() || keys.length > 0}
              onClick={() => submit()}
            />
          )}
        </div>
      </div>
      <UsageLine turns={turns} />
    </div>
  );
}
