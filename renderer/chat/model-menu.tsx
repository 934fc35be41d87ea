import { Check, ChevronDown, ChevronRight } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import type { ReactElement } from 'react';
import { BUILT_IN, type ModelRef, NO_MODEL, type Provider, sameModel } from '../../agent/contract/settings.ts';
import { updateSettings, useApp, useModelName } from '../state/app.ts';
import { send } from '../state/bridge.ts';
import { go } from '../state/route.ts';
import { Button } from '../ui/inputs.tsx';
import { useTask } from '../ui/use-task.ts';

function Choice({ model, name }: { model: ModelRef; name: string }): ReactElement {
  const isChosen = useApp(({ settings }) => sameModel(settings.model, model));
  return (
    <Menu.CheckboxItem checked={isChosen} onSelect={() => updateSettings({ model })}>
      <span className="grow clipped">{name}</span>
      {isChosen && <Check />}
    </Menu.CheckboxItem>
  );
}

/** The server is asked for its models only when its entry is opened. */
function ProviderMenu({ provider: { id, name } }: { provider: Provider }): ReactElement {
  const [{ value: models, error }, track] = useTask<string[]>();
  const note = error ?? (models ? 'It lists no models. Name one in Settings.' : 'Asking for its models…');
  return (
    <Menu.Sub onOpenChange={(isOpen) => isOpen && track(send('provider.models', { id }))}>
      <Menu.SubTrigger>
        <span className="grow clipped">{name}</span>
        <ChevronRight />
      </Menu.SubTrigger>
      <Menu.Portal>
        <Menu.SubContent className="popover menu" collisionPadding={8}>
          {!models?.length && <Menu.Label className="muted">{note}</Menu.Label>}
          {models?.map((model) => (
            <Choice key={model} model={{ provider: id, id: model }} name={model} />
          ))}
        </Menu.SubContent>
      </Menu.Portal>
    </Menu.Sub>
  );
}

export function ModelMenu(): ReactElement {
  const { localModels, settings } = useApp();
  const name = useModelName();
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>
        <Button kind="quiet" className="model-button" aria-label={`Model: ${name}`}>
          <span className="clipped">{name}</span>
          <ChevronDown />
        </Button>
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="popover menu" side="top" align="start" sideOffset={6}>
          {localModels
            .filter(({ onDisk }) => onDisk)
            .map((model) => (
              <Choice key={model.id} model={{ provider: BUILT_IN, id: model.id }} name={model.name} />
            ))}
          {settings.providers.map((provider) => (
            <ProviderMenu key={provider.id} provider={provider} />
          ))}
          <Choice model={NO_MODEL} name="No model" />
          <Menu.Separator />
          <Menu.Item onSelect={() => go('settings', 'models')}>Manage models…</Menu.Item>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
