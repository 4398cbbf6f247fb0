"""Fit the weights with which `check` and `suggest` score two terms: python scripts/train_terms.py DATA

DATA is the folder that docs/data.md describes. We put the proposals of proposed_terms.txt, and reworded copies of
terms, to vocabularies that have the term and to vocabularies that lack it. All other near terms, such as siblings,
are the negative examples. The script also prints how well the weights do without each kind of evidence.
"""

import json
import random
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from semsim_rdf.definitions import Vocabulary, weights
from semsim_rdf.definitions.encoder import DEFAULT_ENCODER, open_encoder
from semsim_rdf.definitions.index import EVIDENCE, Description, Index

CREDIT = (
    "Fitted to model-written proposals for terms of the Gene Ontology (CC BY 4.0), PATO (CC BY 3.0) "
    "and the Open Energy Ontology (CC0)."
)
# Each vocabulary's file, and the branches that we use.
TRAINING = {
    "go": ("go/go-basic.obo.gz", ["GO_0005575"]),
    "pato": ("owl/pato-simple.obo", []),
    "oeo": ("owl/oeo/edits/oeo-physical.omn", []),
}
HELD_OUT = {"uat": ("skos/UAT.rdf", []), "hp": ("hpo/hp.obo.gz", ["HP_0000478", "HP_0001871"])}
WEIGHED = [it for it in EVIDENCE if it != "identical"]
# To miss an existing term costs an editor more than to read a wrong suggestion, above all where the list is short.
COST_OF_A_MISS, COST_IN_A_GLOSSARY, LARGEST_GLOSSARY = 2, 8, 100
ENCODER = open_encoder(DEFAULT_ENCODER)


def paragraphs(name):
    _, *found = Path(__file__).with_name(name).read_text("utf-8").split("\n\n")
    return [[line.split(" | ") for line in it.splitlines()] for it in found]


def numbered(terms):
    """Hide which terms are the same concept."""
    return [it._replace(concept=str(row)) for row, it in enumerate(terms)]


class Examples:
    """The evidence on pairs of terms from one vocabulary, and whether each pair is the same, for both tasks."""

    def __init__(self, file, roots, lines):
        self.random, self.found = random.Random(0), defaultdict(list)
        vocabulary = Vocabulary(file, ignore_missing_imports=True)
        self.ancestors = cache(vocabulary._stated.ancestors)
        self.terms = {
            it.concept: it
            for it in map(vocabulary._stated.describe, vocabulary.entries)
            if not roots or any(above.endswith(tuple(roots)) for above in self.ancestors(it.concept))
        }
        self.proposals = dict(self.written(lines))
        self.proposals |= dict(self.copies(20))
        self.others = [it for concept, it in self.terms.items() if concept not in self.proposals]
        self.add(list(self.terms.values()), list(self.proposals))
        self.suggest(self.others, [it for forms in self.proposals.values() for it in forms])
        for number in range(16):
            self.add_small(labelled=number % 4 > 0)
        for _ in range(25):
            self.add_tiny()

    def written(self, lines):
        """Each proposal with the term's label, with other names and with none, and its names alone."""
        by_label = {it.label: it for it in self.terms.values()}
        for label, name, text in (it for it in lines if it[0] in by_label):
            term = by_label[label]
            # A real synonym that the vocabulary has forgotten is a likelier name than one that we made up.
            if term.synonyms:
                name, *rest = self.random.sample(term.synonyms, len(term.synonyms))
                self.terms[term.concept] = term._replace(synonyms=rest)
            forms = (label, text), (name, text), ("", text), (self.random.choice([label, name]), "")
            known = [(it, given) for it in self.terms[term.concept].synonyms[:1] for given in (text, "")]
            proposals = [Description(*it, concept=term.concept) for it in (*forms, *known)]
            if self.random.random() < 0.1:
                proposals.append(Description(label, self.random.choice(lines)[2], concept="homonym"))
            yield term.concept, proposals

    def copies(self, count):
        """Terms under one of their synonyms, with some words left out of their definition."""
        suitable = [it for it in self.terms.values() if it.synonyms and it.definition.count(" ") > 3]
        for term in self.random.sample([it for it in suitable if it.concept not in self.proposals], count):
            name, *rest = self.random.sample(term.synonyms, len(term.synonyms))
            self.terms[term.concept] = term._replace(synonyms=rest)
            yield term.concept, [self.reworded(term, name)]

    def reworded(self, term, name):
        words = term.definition.replace(term.label, name).split()
        for _ in range(1 + len(words) // 8):
            words.pop(self.random.randrange(len(words)))
        return Description(name, " ".join(words), concept=term.concept)

    def siblings(self, concepts, most):
        parents = [self.terms[it].parent_labels for it in concepts]
        found = [it for it in self.others if it.parent_labels in parents]
        return self.random.sample(found, min(most, len(found)))

    def add_small(self, labelled):
        """A glossary that has half of the proposed concepts, some of their siblings, and some other terms."""
        concepts = self.random.sample(list(self.proposals), 8)
        terms = [self.terms[it] for it in concepts[:4]]
        terms += self.siblings(concepts, self.random.choice([2, 8, 20]))
        terms += [
            it for it in self.random.sample(self.others, self.random.choice([1, 5, 50])) if it not in terms
        ]
        self.add(terms, concepts, labelled)

    def add_tiny(self):
        concept = self.random.choice(list(self.proposals))
        self.check([self.terms[concept], self.random.choice(self.proposals[concept][:2])])
        first, *rest = self.siblings([self.random.choice(self.others).concept], 3)
        if rest:
            self.check([first, *rest])
            forms = (first.label, first.definition), ("", first.definition), (first.label, "")
            self.suggest(rest, [Description(*it) for it in forms])

    def add(self, terms, concepts, labelled=True):
        planted = [self.random.choice(self.proposals[it][:2]) for it in concepts]
        # An editor may or may not have filed the duplicate beside its original.
        planted = [
            it._replace(parent_labels=self.random.choice([(), self.terms[it.concept].parent_labels]))
            for it in planted
        ]
        # Some concepts stand in the vocabulary twice already.
        twice = [it for it in terms if it.concept in concepts and self.random.random() < 0.2]
        terms = terms + [self.reworded(it, self.proposals[it.concept][:2][-1].label) for it in twice]
        proposals = [it for concept in concepts for it in self.proposals[concept]]
        if not labelled:
            terms, planted = (
                [Description("", it.definition, concept=it.concept) for it in some]
                for some in (terms, planted)
            )
        self.check(terms + planted)
        self.suggest(terms, proposals)

    def check(self, terms):
        rows, evidence = Index(numbered(terms), ENCODER, keep=True).pairs(5)
        pairs = [(terms[a].concept, terms[b].concept) for a, b in rows]
        kept = np.array([a not in self.ancestors(b) and b not in self.ancestors(a) for a, b in pairs])
        self.note("check", evidence, [a == b for a, b in pairs], kept)

    def suggest(self, terms, proposals):
        # Some terms have no definition.
        terms = [
            it._replace(definition="") if it.label and self.random.random() < 0.03 else it for it in terms
        ]
        candidates = Index(numbered(terms), ENCODER, keep=True).candidates(proposals, 50)
        for proposal, (rows, evidence) in zip(proposals, candidates, strict=True):
            self.note("suggest", evidence, [terms[row].concept == proposal.concept for row in rows])

    def note(self, task, evidence, same, kept=True):
        table = np.column_stack([*(evidence[it] for it in WEIGHED), same])
        self.found[task].append(table[kept & (evidence["identical"] == 0)])


def costs(table):
    small = table[:, WEIGHED.index("size")] <= np.log(LARGEST_GLOSSARY)
    return np.where(table[:, -1], np.where(small, COST_IN_A_GLOSSARY, COST_OF_A_MISS), 1)


def fit(table, columns):
    model = LogisticRegression(C=50, solver="newton-cholesky")
    return model.fit(table[:, columns], table[:, -1], costs(table))


def ablate(task, training, held_out):
    print(f"{task}: the loss on the held-out vocabularies, without each kind of evidence")
    same = held_out[:, -1]
    for omitted in ["nothing", *WEIGHED]:
        columns = [place for place, it in enumerate(WEIGHED) if it != omitted]
        scores = fit(training, columns).predict_proba(held_out[:, columns])
        print(f"  {omitted:16}{log_loss(same, scores, normalize=False, sample_weight=costs(held_out)):6.0f}")


def main(data, target=weights.DEFAULT_WEIGHTS):
    concepts = [group[0] for group in paragraphs("neighbouring_definitions.txt")]
    paraphrases = [it[:2] for it in concepts if it[1:]][:24]
    fitted = weights.shipped()
    fitted |= {
        "credit": CREDIT,
        "encoder_fingerprint": ENCODER.fingerprint,
        "paraphrases": paraphrases,
        "cosine_levels": [round(it, 3) for it in weights.cosine_levels(ENCODER, paraphrases)],
    }
    lines = {name: rest for (name,), *rest in paragraphs("proposed_terms.txt")}
    examples = {
        name: Examples(Path(data, file), roots, lines[name]).found
        for name, (file, roots) in (TRAINING | HELD_OUT).items()
    }
    for task in "check", "suggest":
        training, held_out = (
            np.vstack([it for name in names for it in examples[name][task]]) for names in (TRAINING, HELD_OUT)
        )
        model = fit(training, slice(-1))
        values = np.r_[model.coef_[0], model.intercept_].round(2).tolist()
        fitted[task] = dict(zip([*WEIGHED, "intercept"], values, strict=True))
        ablate(task, training, held_out)
    Path(target).write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
