// The page's own words. Each is defined on hover, on focus or by a tap, wherever it appears.

const TERMS = {
  consistent: "Confirmed by the evidence, or by what the model says without seeing the draft. The model can still be wrong.",
  inconsistent: "Refuted: the evidence, or the model without the draft, says otherwise.",
  partial: "Some of it holds, and some is contradicted.",
  unsupported: "The evidence was read, and does not back it.",
  unverified: "Neither confirmed nor refuted.",
  asked: "A question was asked about it, but this graph gives no verdict.",
  unchecked: "No verdict covers this text.",
  flagged: "At least one claim is refuted or unsupported.",
  failed: "An error ended it before there was an answer.",
  incomplete: "A call failed or a reply was cut off, so some checks were not finished.",
  unconfirmed: "Nothing is flagged, but some of the text was not confirmed or not checked.",
  verified: "All of the text was checked, and every claim is confirmed.",

  blind: "Asked without the draft, so the model cannot just repeat it.",
  sureness: "The probability with which the model wrote the words that bear on the claim.",
  judge: "The model that reads a claim beside what was found, and says whether it follows.",
  support: "The judge's chance that what it read backs the whole statement, after code has checked names and figures.",
  conflict: "The judge's chance that what it read contradicts the statement.",
  confidence: "From 0 to 100%, that the claim as drafted is true. It ranks claims, and is no guarantee.",
  signals: "The values from which the confidence was computed.",
  "not trusted": "A user's own words. They never confirm or refute a claim.",
  "cut off": "The reply reached its token limit.",
  cached: "The reply was reused from an earlier run.",
  waiting: "Time in a queue, before the model took the call.",
  tokens: "Tokens sent to the models, and tokens that they wrote.",
  task: "The pack of templates that worded the prompts.",

  control: "Not a verifier: a simple rule that a verifier has to beat.",
  interval: "The range that holds 95% of the scores when the questions are resampled.",
  gain: "The 95% interval of this score minus the draft's. One that holds 0 shows no gain.",
  precision: "The share of what was given that is right. For labelled spans: the share of flagged answers that hold an error.",
  recall: "The share of the expected answers that was given. For labelled spans: the share of faulty answers that was flagged.",
  f1: "The harmonic mean of precision and recall.",
  factscore: "The share of an answer's facts that the reference supports.",
  facts: "Distinct facts in an answer.",
  right: "Right items or facts for each question.",
  wrong: "Wrong items or facts for each question.",
  right_kept: "The share of the draft's right items that is still in the answer.",
  wrong_removed: "The share of the draft's wrong items that is gone.",
  corrected_right: "Right items for each question that the draft did not have.",
  corrected_wrong: "Wrong items for each question that the draft did not have.",
  abstained: "The share of questions with nothing in the answer.",
  accuracy_in_list: "The share of the draft's checked items that is right.",
  accuracy_alone: "The share of those items whose verdict is right.",
  auc_pr: "Average precision at finding what is false, least confident first.",
  auc_roc: "The chance that something true gets a higher confidence than something false.",
  balanced_accuracy: "The mean of the shares of faulty answers flagged and of clean answers passed.",
  true_standing: "The share of true parts that was not flagged.",
  false_flagged: "The share of false parts that was flagged.",
  clean_unflagged: "The share of clean sentences with no flagged claim.",
  clean_unaltered: "The share of clean sentences that is in the answer word for word.",
  wrong_flagged: "The share of wrong sentences with a flagged claim.",
  agreement: "The share of parts that was judged as labelled.",
  chance: "The AUC-PR of guessing.",
};

const SIGNS = {
  inconsistent: "✕", partial: "≈", unsupported: "!", unverified: "?", asked: "•", consistent: "✓",
  flagged: "✕", failed: "!", incomplete: "!", unconfirmed: "?", unchecked: "–", verified: "✓",
};

const defined = (name) => ({ data: { term: name }, ariaDescription: TERMS[name] });

function term(name, text = name.replaceAll("_", " ")) {
  return name in TERMS ? h("dfn", { ...defined(name), tabIndex: 0 }, text) : text;
}

/** A verdict or a standing, with its sign, so that colour is never all that tells them apart. */
function badge(name, count) {
  const text = [SIGNS[name], count == null ? null : number(count), name].filter(Boolean).join(" ");
  return h(`span.badge.${name.replace(" ", "-")}`, defined(name), text);
}

const verdictBadges = (verdicts = {}) =>
  DATA.labels.map((label) => verdicts[label] > 0 && badge(label, verdicts[label]));

const tip = document.getElementById("tip");

function showTip({ target }) {
  const source = target.closest?.("[data-term]");
  tip.hidden = !source;
  if (!source) return;
  tip.textContent = TERMS[source.dataset.term];
  const { left, top, bottom } = source.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  const fitsBelow = bottom + tip.offsetHeight + 14 < innerHeight;
  tip.style.left = `${Math.max(8, Math.min(left, room))}px`;
  tip.style.top = `${fitsBelow ? bottom + 6 : top - tip.offsetHeight - 6}px`;
}

for (const event of ["pointerover", "focusin"]) addEventListener(event, showTip);
addEventListener("scroll", () => (tip.hidden = true), true);
