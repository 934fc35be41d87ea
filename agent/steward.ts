import { join } from 'node:path';
import { AuditLog } from './changes/audit.ts';
import { ChangePath } from './changes/change-path.ts';
import { Consents } from './changes/consent.ts';
import { ProposalDesk } from './changes/proposal-desk.ts';
import { Proposals } from './changes/proposals.ts';
import { closeOrphanedWork } from './changes/recovery.ts';
import { Requests } from './changes/requests.ts';
import { Repositories } from './connections/backups/repositories.ts';
import { Homelab } from './connections/homelab.ts';
import { Places } from './connections/places/places.ts';
import { Servers } from './connections/servers.ts';
import { BUILT_IN, type ModelRef, type Settings } from './contract/settings.ts';
import { Network, type Wires } from './host/network.ts';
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
import { KnownModels } from './store/model-facts.ts';
import { SentLog } from './store/sent.ts';
import { UsageLedger } from './store/usage.ts';
import { Events } from './support/events.ts';
import { typedPath } from './support/paths.ts';
import { FAMILIES } from './tools/families.ts';
import { Gateway } from './tools/gateway.ts';
import { Toolbox } from './tools/toolbox.ts';
import { Actions } from './view/actions.ts';

/** What differs between the app and the command line. */
export interface Ports {
  home: string;
  openStore: OpenStore;
  keychain(): Promise<Keychain>;
  startModelProcess(): ModelProcess;
  wires?: Partial<Wires>;
}

/** The composition root: the whole agent, wired up. */
export class Steward {
  readonly events = new Events();
  readonly toolbox = new Toolbox(FAMILIES);
  readonly redactor = new Redactor();
  readonly settings: SettingsFile;
  readonly network: Network;
  readonly chats: ChatStore;
  readonly sent: SentLog;
  readonly usage: UsageLedger;
  readonly requests: Requests;
  readonly proposals: Proposals;
  readonly proposalDesk: ProposalDesk;
  readonly audit: AuditLog;
  readonly places: Places;
  readonly repositories: Repositories;
  readonly servers: Servers;
  readonly homelab: Homelab;
  readonly gateway: Gateway;
  readonly actions: Actions;
  readonly conversations: Conversations;
  readonly providers: Providers;
  readonly library: ModelLibrary;
  readonly modelHost: ModelHost;
  readonly models: ModelChooser;
  readonly #database: Database;
  readonly #lease: Lease;
  readonly #changes: ChangePath;
  #foreignWrites: number;
  /** Called when a download moves, or a model loads or unloads. */
  onModelsChange = (): void => {};

  constructor({ home, openStore, keychain, startModelProcess, wires }: Ports) {
    const { events, toolbox, redactor } = this;
    this.settings = new SettingsFile(home, openStore);
    const settings = (): Settings => this.settings.read();
    const network = new Network(() => settings().offline, wires);
    this.network = network;

    this.#database = new Database(join(home, 'steward.db'));
    this.#lease = new Lease(this.#database);
    this.#foreignWrites = this.#database.foreignWrites;
    this.chats = new ChatStore(this.#database, this.#lease.owner);
    this.sent = new SentLog(this.#database);
    this.usage = new UsageLedger(this.#database);
    this.requests = new Requests(this.#database, this.#lease.owner, events);
    this.audit = new AuditLog(this.#database, this.#lease.owner);
    this.proposals = new Proposals(this.#database, this.#lease.owner, events, redactor);
    this.#lease.dropDeadOwners();
    closeOrphanedWork(this);

    const { chats, requests, proposals, audit } = this;
    const grants = new ChatGrants();
    const secrets = new Secrets(keychain, (secret) => redactor.learn(secret));
    this.servers = new Servers(home, this.settings, secrets, network);
    const homelab = new Homelab(this.servers, redactor);
    this.homelab = homelab;
    this.places = new Places(this.settings, homelab, home);
    this.repositories = new Repositories({ settings: this.settings, homelab, secrets, network });
    const { places, repositories } = this;
    const consents = new Consents({ requests, audit, grants, redactor, settings });
    const changes = new ChangePath({ consents, audit, proposals, redactor });
    this.#changes = changes;
    this.gateway = new Gateway({
      toolbox,
      changes,
      consents,
      requests,
      proposals,
      chats,
      audit,
      homelab,
      places,
      repositories,
      network,
      redactor,
      settings,
    });
    this.proposalDesk = new ProposalDesk({ proposals, chats, audit, redactor, gateway: this.gateway });
    this.actions = new Actions(this.gateway);

    const onChange = (): void => this.onModelsChange();
    const world = worldOf(toolbox.tools, homelab, places);
    this.providers = new Providers(this.settings, secrets, network, new KnownModels(this.#database));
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
      usage: this.usage,
      world,
    });

    const familiesFor = (question: string): string[] =>
      world.index.familiesFor(
        question,
        places.all().map(({ name }) => name),
      );
    this.conversations = new Conversations({
      chats,
      sent: this.sent,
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
    await Promise.all([
      this.conversations.quit(),
      this.actions.stopAll(),
      this.proposalDesk.stopAll(),
      this.library.pauseAll(),
    ]);
    this.#changes.close();
    this.servers.close();
    this.modelHost.close();
    await this.network.close();
    this.#lease.release();
    this.#database.close();
  }
}
