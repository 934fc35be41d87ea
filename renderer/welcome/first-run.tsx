import './welcome.css';
import type { ReactElement } from 'react';
import { NO_MODEL } from '../../agent/contract/settings.ts';
import { LocalModelRow } from '../settings/local-model-row.tsx';
import { updateSettings, useApp } from '../state/app.ts';
import { go } from '../state/route.ts';
import { Button } from '../ui/inputs.tsx';
import { Row, Section } from '../ui/layout.tsx';

export function FirstRun(): ReactElement {
  const listed = useApp((app) => app.localModels).filter(({ listing }) => listing);
  const offered = listed.find(({ listing, fitsMemory }) => listing?.size === 'recommended' && fitsMemory) ?? listed[0];
  return (
    <div className="scroller">
      <div className="column first-run">
        <header>
          <h1>Welcome to Steward</h1>
          <p className="muted">
            Ask why an app is down. Steward finds the cause, shows the evidence, and fixes it once you approve. First,
            choose what writes its answers.
          </p>
        </header>
        <Section title="On this computer" about="After one download it needs no internet, account or key.">
          <div className="panel">{offered && <LocalModelRow model={offered} isOffered />}</div>
          <a href="#settings/models">Other sizes, or a GGUF file of your own</a>
        </Section>
        <Section title="Or">
          <div className="panel rows">
            <Row title="A provider" about="Ollama, LM Studio, OpenAI, Anthropic, OpenRouter, Copilot and more.">
              <Button onClick={() => go('settings', 'providers')}>Use a provider</Button>
            </Row>
            <Row
              title="No model"
              about="The same checks and fixes, told in fixed sentences. You can add a model later."
            >
              <Button onClick={() => updateSettings({ model: NO_MODEL })}>Go on without a model</Button>
            </Row>
          </div>
        </Section>
      </div>
    </div>
  );
}
