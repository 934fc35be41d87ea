// The small words that shape a request, in the languages that guided turns understand. What can be
// asked for is not here: each tool brings its own phrasings. All are folded: lower case, no accents.
const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

export const DEFINITE = words(
  'the my our mein meine meinen meinem meiner der die das den dem el la los las mi mis le les l mon ma mes il lo mio mia o meu minha de het mijn',
);
export const INDEFINITE = words('a an ein eine einen einem un una une uno um uma een');

/** Politeness and padding: a command means the same without them. */
export const FILLERS = words(`
  please pls plz kindly can could would will you u i we me us need needs want wanna like to d let lets just now then again back right away asap
  quick quickly real really go ahead try for thanks thank thx hey hi hello yo ok okay so well yes yeah actually instead too also as mind and but
  steward first next simply immediately completely gracefully maybe be so kind time anyway one more once
  bitte mal doch kannst konntest du jetzt einmal wieder danke nur auch por favor puedes podrias ahora gracias solo s il te plait vous stp svp peux tu
  pouvez maintenant merci per favore puoi ora grazie pode podes agora alsjeblieft aub kun kan je even nu prosze пожалуиста 请 一下`);

/** They carry no meaning in a search. */
export const STOP_WORDS = new Set([
  ...DEFINITE,
  ...INDEFINITE,
  ...words(`please pls plz can could would will you u i we me us am is are was were be been do does did has have had of to for with at in on about from as by
    just now so then again still really currently right today hey hi hello tell give get got there here that this these those some me thing things
    and or but also too ist sind es ich mir bitte von mit noch hat del en que est ce e di da do van er`),
]);

export const JOINERS = words(
  'and then but also plus because since cause so afterwards und dann aber weil y luego pero porque et puis mais poi maar',
);
export const NEGATIONS = words(
  'not no never without nothing avoid nicht kein keine keinen nichts ohne sin nada ne n pas sans rien non senza niente nao sem niet geen zonder nie не 不要 别',
);
/** After a negation, these rule out every change: "don't touch anything". */
export const MEDDLING = words(
  'touch touching change changing changes fix fixing modify alter anything action actions andern andere anfassen cambies toques cambiar touche toucher rien changer toccare',
);
export const ONLY_LOOKING =
  /\b(just|only|simply) (tell|explain|look|check|diagnose|curious|want to know|wondering|asking|show)|\bleave (it|them|\S+) (alone|as|be|off|stopped|down)|\bread only\b|\bhands off\b|\bon purpose\b|\b(nur|solo|juste) (sagen|wissen|dime|dis)\b|\b(sag mir|dime|dis moi) (nur|solo|juste)\b/;

export const KINDS = words(
  'container containers app apps application service server instance stack thing docker dienst contenedor conteneur',
);
export const MACHINES = words(
  'server servers nas computer machine box system host homelab lab pc everything all anything something docker servidor serveur',
);
export const ONE_EARLIER =
  /\b(it|its|itself|(that|this) (one|app|container|service)|the (app|container|service)|(that|this)$|ihn|es$|es(?= (neu|bitte|wieder|mal|nicht))|lo$|le$|hem)\b/;
export const ALL_EARLIER =
  /\b(them( both| all)?|they|their|(both|all|each) of (them|those)|both|those|these|beide|ambos|les deux)\b/;
export const THE_OTHER =
  /\b(the other( ones?| apps?| containers?)?|the others|the rest|d(er|ie|as|en) anderen?|el otro|la otra|l autre|l altro)\b/;
export const ORDINAL = /\bthe (first|second|third|last)( one| app)?\b/;
export const CONTINUES = /^(and|also|now|then|same|und|y|et|e|en)\b|\b(too|as well|also|auch|tambien|aussi)$/;

export const GO_AHEAD =
  /^((yes|yeah|yep|sure|ok|okay|please|alright|now|then|great|good|fine|sounds good|looks good) )*(yes|yeah|yep|sure|go ahead|go for it|go on|do it|do that|do so|proceed|continue|apply (it|that|the fix)|make it so|try again|(carry|carry it) out|(run|execute|carry out) (the|that) plan|ja|mach das|mach es|leg los|si|adelante|hazlo|oui|vas y)( (please|now|then|thanks|and do it|with (it|that|the plan)))*$/;
export const ASKS_FOR_FIX = /\b(fix|repair|sort (it )?out|repariere?|arregla|repare)\b/;

/** A question about the world, not about this user's servers. */
export const GENERAL_QUESTION =
  /^(what|who) (is|are) (a|an) |^what (exactly )?(is|are) \{app\}( (for|used for|good for|exactly))?$|^what (does|do) .+ (mean|do|stand for)$|\bdifference between\b|\b(vs|versus)\b|\b(is|are|which is) better\b|\b(recommend|good alternative)|^how (does|do) .+ work$|\bexplain (what (?!is (wrong|going|happening)|happened)|how|the concept)|\bwhat (a|an) .+ (is|does)$|^define\b|^was ist eine? |^que es |^qu est ce qu(e|une?| une?) (?!qui)|^c est quoi |^cos e |^o que e |^wat is een /;
