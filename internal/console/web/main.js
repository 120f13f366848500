import {connection, signIn} from './lib/api.js';
import {toasts} from './lib/dialog.js';
import {button, fill, h, icon} from './lib/dom.js';
import {keepLooking} from './lib/server.js';
import {overviewPage} from './overview.js';
import {queryPage} from './query.js';
import {streamsPage} from './streams/list.js';
import {streamPage} from './streams/page.js';
import {acceptDrops, chooseFiles} from './streams/upload.js';

const main = h('main', {tabindex: -1});
const links = {queries: h('a', {href: '#/'}, 'Queries'), streams: h('a', {href: '#/streams'}, 'Streams')};
const link = h('span', {class: 'connection', role: 'status'});
let visit = new AbortController();

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function route() {
  const [, section, name, tab] = location.hash.split('/').map(decode);
  visit.abort();
  visit = new AbortController();
  const {signal} = visit;
  if (section === 'streams') fill(main, name ? streamPage(name, signal) : streamsPage(signal));
  else if (section === 'new' || (section === 'queries' && name)) fill(main, queryPage(section === 'new' ? '' : name, tab, signal));
  else fill(main, overviewPage(signal));
  links.streams.ariaCurrent = section === 'streams' ? 'page' : null;
  links.queries.ariaCurrent = section === 'streams' ? null : 'page';
  document.title = name ? `${name} – rsp` : 'rsp';
  if (document.activeElement === document.body) main.focus();
}

function showConnection() {
  const words = {connecting: 'Connecting', connected: 'Live', lost: 'Connection lost. Trying again…', locked: button('Sign in', signIn)};
  fill(link, words[connection.state]);
  document.body.dataset.connection = connection.state;
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = dark ? 'light' : 'dark';
  localStorage.setItem('theme', root.dataset.theme);
}

document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';
fill(document.body,
  h('header', {class: 'top'},
    h('a', {class: 'brand', href: '#/'}, h('img', {src: 'console/icon.svg', alt: ''}), 'rsp'),
    h('nav', {'aria-label': 'Sections'}, links.queries, links.streams),
    link,
    button('Post a file', chooseFiles, {icon: 'upload'}),
    h('a', {class: 'button', href: '#/new'}, icon('plus'), 'New query'),
    button('Switch between light and dark', switchTheme, {icon: 'theme', bare: true})),
  main, toasts);
addEventListener('hashchange', route);
connection.addEventListener('change', showConnection);
showConnection();
acceptDrops();
keepLooking();
route();
