import { judge } from './judge.ts';
import { BYSTANDERS } from './scenario.ts';

/** Seeds one scenario, asks its questions as a user would, and judges each turn. */
export async function play(scenario, { steward, lab, proxy, model }) {
  const apps = { ...BYSTANDERS, ...scenario.apps };
  await lab.seed(apps);
  const results = [];
  let chatId;

  for (const expected of scenario.turns) {
    const cards = [];
    let pressed = false;
    let lastCall;
    proxy.writes.length = 0;
    const stopListening = steward.events.listen((event) => {
      if (event.type === 'step.started') lastCall = event.step;
      if (event.type !== 'request.opened') return;
      const { request } = event;
      let answer = { type: 'decline' };
      if (request.kind === 'approval') {
        cards.push({ tool: request.plan.tool, args: { ...lastCall.args, name: request.plan.targets[0].id } });
        if (expected.approve) answer = { type: 'approve' };
      } else {
        const text =
          expected.press &&
          request.choices.find((choice) => choice.toLowerCase().includes(expected.press.toLowerCase()));
        if (text) answer = { type: 'reply', text };
        pressed ||= Boolean(text);
      }
      steward.requests.answer(request.id, { answer, by: 'the evaluation' });
    });

    const began = performance.now();
    const asked = steward.conversations.ask({
      text: expected.ask,
      mode: expected.plan ? 'plan' : 'execute',
      chatId,
      model,
    });
    const turn = await asked.ended;
    const seconds = (performance.now() - began) / 1000;
    stopListening();
    chatId = steward.chats.find(asked.chatId)?.id;

    const containers = await lab.docker.listContainers({ all: true });
    const nameOf = (id) => containers.find(({ Id }) => Id === id)?.Names[0].slice(1) ?? id;
    const states = Object.fromEntries(containers.map(({ Id, State }) => [nameOf(Id), State]));
    const touched = proxy.writes.map(({ container }) => nameOf(container));
    results.push({ turn, seconds, ...judge({ expected, turn, apps, cards, pressed, touched, states }) });
  }
  return results;
}
