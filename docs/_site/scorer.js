// Ranks the site's search. Sphinx's default puts the API first, and this puts the guides first.
// The numbers other than `score`'s are the points for each kind of hit, which Sphinx requires.
var Scorer = {
  score: ([page, , , , points]) => {
    if (/^(CHANGELOG|CONTRIBUTING)$|\/architecture$/.test(page)) return points - 20;
    if (page.includes("/api/")) return points - 10;
    return /\/(how-to|tutorial|glossary)/.test(page) ? points + 3 : points;
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: {},
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
