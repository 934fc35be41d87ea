import type { KeyboardEvent, ReactElement } from 'react';
import { useState } from 'react';
import { DAY_MS, plural } from '../../agent/contract/format.ts';
import type { Settings } from '../../agent/contract/settings.ts';
import { updateSettings, useApp } from '../state/app.ts';
import { act } from '../state/bridge.ts';
import { dropDraft } from '../state/drafts.ts';
import { Failure, Notice } from '../ui/feedback.tsx';
import { Button, Confirm, NumberRow, SwitchRow } from '../ui/inputs.tsx';
import { Row, Section } from '../ui/layout.tsx';

const MODIFIERS = { ctrlKey: 'Control', altKey: 'Alt', shiftKey: 'Shift', metaKey: 'Super' };

/** In Electron's spelling. Shift alone would take a letter away from every program. */
function shortcutOf(event: KeyboardEvent): string | undefined {
  const key = /^(?:Key|Digit)?([A-Z\d]|Space|F\d+)$/.exec(event.code)?.[1];
  const held = Object.entries(MODIFIERS).flatMap(([flag, name]) =>
    event[flag as keyof typeof MODIFIERS] ? [name] : [],
  );
  return key && held.some((name) => name !== 'Shift') ? [...held, key].join('+') : undefined;
}

function Desktop(): ReactElement {
  const {
    settings: { desktop },
    desktopProblem,
  } = useApp();
  function record(event: KeyboardEvent): void {
    const shortcut = ['Backspace', 'Delete'].includes(event.key) ? '' : shortcutOf(event);
    if (shortcut === undefined) return;
    event.stopPropagation();
    event.preventDefault();
    updateSettings({ desktop: { ...desktop, shortcut } });
  }
  return (
    <Section title="Desktop">
      <div className="panel rows">
        <SwitchRow
          label="Start at login"
          about="In the tray, so that jobs and Watch keep running."
          value={desktop.startAtLogin}
          onChange={(startAtLogin) => updateSettings({ desktop: { ...desktop, startAtLogin } })}
        />
        <Row title="Quick ask" about="Works from any program. Press new keys in the field, or Backspace for none.">
          <input
            aria-label="Quick ask"
            size={14}
            readOnly
            value={desktop.shortcut}
            placeholder="None"
            onKeyDown={record}
          />
        </Row>
      </div>
      <Failure of={desktopProblem} />
    </Section>
  );
}

function Chats(): ReactElement {
  const {
    settings: { history },
    chats,
  } = useApp();
  const [unconfirmed, setUnconfirmed] = useState<Settings['history']>();
  function keep(wanted: Settings['history']): void {
    const deletes = chats
      .filter(({ pinned }) => !pinned)
      .some(({ updatedAt }, at) => at >= wanted.chats || Date.now() - updatedAt > wanted.days * DAY_MS);
    const asks = deletes && (wanted.chats < history.chats || wanted.days < history.days);
    setUnconfirmed(asks ? wanted : undefined);
    if (!asks) updateSettings({ history: wanted });
  }
  const deleteAll = (): void => {
    act('chat.deleteAll', {});
    for (const { id } of chats) dropDraft(id);
  };
  return (
    <Section title="Chats" about="Older ones are deleted at once. Pinned, running and waiting chats are always kept.">
      <div className="panel rows">
        <NumberRow
          label="Chats to keep"
          about="The newest ones."
          value={history.chats}
          onChange={(value) => value && keep({ ...history, chats: value })}
        />
        <NumberRow
          label="Days to keep them"
          about="Counted from a chat's last question."
          value={history.days}
          onChange={(value) => value && keep({ ...history, days: value })}
        />
        <Row title="Delete all chats" about="Pinned ones and those of jobs too. Their changes stay in Activity.">
          <Confirm
            question={`Delete ${plural(chats.length, 'chat')} for good?`}
            action="Delete all"
            onConfirm={deleteAll}
          >
            <Button disabled={chats.length === 0}>Delete all…</Button>
          </Confirm>
        </Row>
      </div>
      {unconfirmed && (
        <Notice
          tone="warning"
          action={
            <div className="actions">
              <Button
                kind="danger"
                onClick={() => {
                  updateSettings({ history: unconfirmed });
                  setUnconfirmed(undefined);
                }}
              >
                Delete the others
              </Button>
              <Button onClick={() => setUnconfirmed(undefined)}>Cancel</Button>
            </div>
          }
        >
          Keep only {plural(unconfirmed.chats, 'chat')}, for {plural(unconfirmed.days, 'day')}? That cannot be undone.
        </Notice>
      )}
    </Section>
  );
}

export function GeneralTab(): ReactElement {
  const assistant = useApp(({ settings }) => settings.assistant);
  return (
    <>
      <div className="panel">
        <SwitchRow
          label="Assistant"
          about="Off, it answers nothing, runs no job and refuses every MCP client. Overview, Watch and Undo still work."
          value={assistant}
          onChange={(value) => updateSettings({ assistant: value })}
        />
      </div>
      <Desktop />
      <Chats />
    </>
  );
}
