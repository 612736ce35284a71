// Polls the routes of the page in view, and draws it again when their answers change.
import {several} from './dom.js';
import {pageAt} from './pages.js';

const main = document.querySelector('main'), notice = document.getElementById('notice');
let shown = {}, timer, turn = 0;

async function get(route) {
  const response = await fetch(`api/v1/${route}`).catch(() => { throw new Error('gosql does not answer. It may have ended.'); });
  const body = await response.json();
  if (!response.ok) throw new Error(`${route}: ${body.error}.`);
  return body;
}

function draw(page, hash, answers) {
  const state = JSON.stringify([innerWidth, answers]), samePage = hash === shown.hash;
  if (samePage && state === shown.state) return;
  const panes = () => [...main.querySelectorAll('#dag, .scroll')];
  const down = scrollY, scrolled = samePage ? panes().map(pane => [pane.scrollLeft, pane.scrollTop]) : [];
  main.replaceChildren();
  page.draw(main, ...answers);
  scrollTo(0, samePage ? down : 0);
  panes().forEach((pane, i) => scrolled[i] && pane.scrollTo(...scrolled[i]));
  shown = {hash, state};
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++turn, {hash} = location, page = pageAt(hash);
  for (const link of document.querySelectorAll('nav a')) link.ariaCurrent = link.hash === `#/${page.tab}` ? 'page' : null;
  try {
    const [application, ...answers] = await Promise.all(['application', ...page.routes].map(get));
    if (mine !== turn) return;
    document.getElementById('application').textContent = [application.name, several(application.workers, 'worker')].filter(Boolean).join(' · ');
    notice.hidden = true;
    draw(page, hash, answers);
  } catch (error) {
    if (mine !== turn) return;
    [notice.hidden, notice.textContent] = [false, error.message];
    if (hash !== shown.hash) {
      main.replaceChildren();
      shown = {};
    }
  }
  timer = setTimeout(refresh, 1000);
}

addEventListener('hashchange', refresh);
refresh();
