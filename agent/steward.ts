import { join } from 'node:path';
import { AuditLog } from './changes/audit.ts';
import { ChangePath } from './changes/change-path.ts';
import { closeOrphanedWork } from './changes/recovery.ts';
import { Requests } from './changes/requests.ts';
import { Homelab } from './connections/homelab.ts';
import { ThisComputer } from './connections/host/this-computer.ts';
import { BUILT_IN, type ModelRef, type Settings } from './contract/settings.ts';
import { Network } from './host/network.ts';
import { type Keychain, Secrets } from './host/secrets.ts';
import { type OpenStore, SettingsFile } from './host/settings-file.ts';
import { Conversations } from './loop/conversations.ts';
import { ModelChooser } from './models/chooser.ts';
import { worldOf } from './models/guided/world.ts';
import { ModelHost } from './models/local/host.ts';
import { ModelLibrary } from './models/local/library.ts';
import type { ModelProcess } from './models/local/protocol.ts';
import { Providers } from './models/providers.ts';
import { ChatGrants } from './policy/grants.ts';
import { Redactor } from './policy/redactor.ts';
import { ChatStore } from './store/chats.ts';
import { Database } from './store/database.ts';
import { Lease } from './store/lease.ts';
import { Events } from './support/events.ts';
import { typedPath } from './support/paths.ts';
import { FAMILIES } from './tools/families.ts';
import { Gateway } from './tools/gateway.ts';
import { Toolbox } from './tools/toolbox.ts';

/** What differs between the app and the command line. */
export interface Ports {
  home: string;
  openStore: OpenStore;
  keychain(): Promise<Keychain>;
  startModelProcess(): ModelProcess;
}

/** The composition root: the whole agent, wired up. */
export class Steward {
  readonly events = new Events();
  readonly toolbox = new Toolbox(FAMILIES);
  readonly redactor = new Redactor();
  readonly settings: SettingsFile;
  readonly network: Network;
  readonly chats: ChatStore;
  readonly requests: Requests;
  readonly audit: AuditLog;
  readonly gateway: Gateway;
  readonly conversations: Conversations;
  readonly providers: Providers;
  readonly library: ModelLibrary;
  readonly modelHost: ModelHost;
  readonly models: ModelChooser;
  readonly #database: Database;
  readonly #lease: Lease;
  #foreignWrites: number;
  /** Called when a download moves, or a model loads or unloads. */
  onModelsChange = (): void => {};

  constructor({ home, openStore, keychain, startModelProcess }: Ports) {
    const { events, toolbox, redactor } = this;
    this.settings = new SettingsFile(home, openStore);
    const settings = (): Settings => this.settings.read();
    const network = new Network(() => settings().offline);
    this.network = network;

    this.#database = new Database(join(home, 'steward.db'));
    this.#lease = new Lease(this.#database);
    this.#foreignWrites = this.#database.foreignWrites;
    this.chats = new ChatStore(this.#database, this.#lease.owner);
    this.requests = new Requests(this.#database, this.#lease.owner, events);
    this.audit = new AuditLog(this.#database, this.#lease.owner);
    this.#lease.dropDeadOwners();
    closeOrphanedWork(this);

    const { chats, requests, audit } = this;
    const grants = new ChatGrants();
    const homelab = new Homelab([new ThisComputer(network)], redactor);
    const changes = new ChangePath({ requests, audit, grants, redactor, settings });
    this.gateway = new Gateway({ toolbox, changes, requests, homelab, redactor, settings });

    const onChange = (): void => this.onModelsChange();
    const world = worldOf(toolbox.tools, homelab);
    this.providers = new Providers(this.settings, new Secrets(keychain, (secret) => redactor.learn(secret)), network);
    this.library = new ModelLibrary({ home, settings: this.settings, network, onChange });
    this.modelHost = new ModelHost({
      home,
      startProcess: startModelProcess,
      settings: () => settings().builtIn,
      onChange,
    });
    this.models = new ModelChooser({
      settings,
      providers: this.providers,
      library: this.library,
      host: this.modelHost,
      world,
    });

    const familiesFor = (question: string): string[] => world.index.familiesFor(question);
    this.conversations = new Conversations({
      chats,
      events,
      toolbox,
      gateway: this.gateway,
      grants,
      redactor,
      settings,
      familiesFor,
    });
  }

  /** The model from Settings. Until one is chosen there, the file that STEWARD_GGUF names. */
  chosenModel(): ModelRef | undefined {
    const file = process.env.STEWARD_GGUF?.trim();
    return this.settings.read().model ?? (file ? { provider: BUILT_IN, id: typedPath(file) } : undefined);
  }

  /** Tidies up after processes that have gone, and says whether any other process has changed anything. */
  catchUp(): boolean {
    const someoneDied = this.#lease.dropDeadOwners();
    const before = this.#foreignWrites;
    this.#foreignWrites = this.#database.foreignWrites;
    const isChanged = someoneDied || before !== this.#foreignWrites;
    if (isChanged) closeOrphanedWork(this);
    return isChanged;
  }

  /** Ends what is under way. A change that is being applied finishes first. */
  async close(): Promise<void> {
    await Promise.all([this.conversations.quit(), this.library.pauseAll()]);
    this.modelHost.close();
    await this.network.close();
    this.#lease.release();
    this.#database.close();
  }
}
