// A page's scripts share one scope, so each page is linted whole, as Template.java puts it together.

const { readdirSync, readFileSync } = require('node:fs');
const path = require('node:path');
const js = require('@eslint/js');
const globals = require('globals');

const FOLDER = path.join(__dirname, 'src/main/resources/io/gpuspan/tools/html');
const read = (name) => readFileSync(path.join(FOLDER, name), 'utf8');
const scriptsOf = (page) => [...page.matchAll(/\/\* include (\S+\.js) \*\//g)].map(([, name]) => name);
const pages = readdirSync(FOLDER).filter((name) => name.endsWith('.html')).map((name) => scriptsOf(read(name)));

const strays = readdirSync(FOLDER).filter((name) => name.endsWith('.js') && !pages.flat().includes(name));
if (strays.length > 0) throw new Error(`No page includes ${strays.join(', ')}`);

/** Says in which script a message's line is. */
function locate(message, scripts) {
  let { line } = message;
  for (const script of scripts) {
    const length = read(script).split('\n').length;
    if (line <= length) return { ...message, line, message: `${script}: ${message.message}`, script };
    line -= length;
  }
  return message;
}

/** What one page leaves unused of a script that pages share, another may use. */
function isUsedElsewhere({ ruleId, message, script }, scripts) {
  const name = ruleId === 'no-unused-vars' && message.match(/'(.+?)'/)[1];
  const count = (page) => page.flatMap((each) => read(each).split(/[^\w$]+/)).filter((word) => word === name).length;
  return name && pages.some((page) => page.join() !== scripts.join() && page.includes(script) && count(page) > 1);
}

const wholePage = {
  preprocess: (page) => [{ filename: 'scripts.js', text: scriptsOf(page).map(read).join('\n') }],
  postprocess([messages], file) {
    const scripts = scriptsOf(readFileSync(file, 'utf8'));
    return messages.map((message) => locate(message, scripts)).filter((message) => !isUsedElsewhere(message, scripts));
  },
};

module.exports = [
  { files: ['**/*.html'], processor: wholePage },
  {
    ...js.configs.recommended,
    files: ['**/*.html/*.js'],
    languageOptions: { sourceType: 'script', parserOptions: { ecmaFeatures: { impliedStrict: true } }, globals: globals.browser },
  },
];
