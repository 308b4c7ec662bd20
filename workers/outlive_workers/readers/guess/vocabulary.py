"""What the names of clinical columns say about endpoints."""

import re
from dataclasses import dataclass

from outlive_workers.cohort.cohort import TimeUnit
from outlive_workers.readers.names import word_set, words

UNITS: dict[TimeUnit, frozenset[str]] = {
    "days": word_set("days day tage tagen jours dias giorni dagen 天"),
    "weeks": word_set("weeks week wks wochen semaines semanas settimane weken"),
    "months": word_set("months month mos mo mths monate monaten mois meses mesi maanden 月"),
    "years": word_set("years yrs jahre jahren annees anos anni jaren"),
}
TIME = word_set(
    "time times duration stop tstop aval tte t zeit dauer temps duree delai delay tiempo tempo tijd duur 时间"
).union(*UNITS.values())
DATE = word_set("date datum dt dat fecha 日期")
CENSORING = word_set("censor censored censoring cens cnsr zensiert censure censura censurado")
LIVING = word_set("alive living survived survivor lebt lebend vivant vivante vivo viva levend 存活")
DEATH = word_set(
    "death dead died deceased expired dod mortality mort morte tod todes tot sterbe verstorben gestorben "
    "deces decede decedee muerte muerto muerta fallecido fallecida fallecimiento exitus obito morto decesso "
    "deceduto deceduta overleden overlijden 死亡"
)
RELAPSE = word_set(
    "relapse relapsed recur recurred recurrence progression progressed prog metastasis metastases rezidiv "
    "progress rechute recidive recaida recidiva"
)
STATUS = CENSORING | word_set(
    "status stat state event events outcome delta e failure failed ereignis estado evento statut etat "
    "evenement stato 状态"
)
FOLLOW_UP = word_set("follow followup fu nachbeobachtung nachbeobachtungs beobachtungs suivi seguimiento")
CONTACT = FOLLOW_UP | word_set("fup lfu dlfu contact seen kontakt nouvelles contacto contato contatto")
LAST = CONTACT | CENSORING | word_set("last end exit letzter letzte dernier derniere dernieres ultimo")
ENTRY = word_set("start tstart entry enter")
ORIGIN = ENTRY | word_set(
    "diagnosis diagnose diagnostic diagnostico diagnosi erstdiagnose diagnosed diag dx surgery operation op "
    "chirurgie cirugia randomisation randomization randomised randomized rand enrol enrolment enrollment "
    "enrolled baseline inclusion index origin treatment transplant admission beginn"
)
NO_TIME = word_set("age birth dob born geburts alter naissance nacimiento edad")
SURVIVAL = word_set(
    "survival surv uberlebens uberleben gesamtuberleben survie supervivencia sobrevida sopravvivenza "
    "overleving overlevings 生存"
)
_FILLERS = SURVIVAL | word_set(
    "to of in from since the at up until for or s known ind indicator flag is patient study observed "
    "occurred de des du del di"
)
_OVERALL = DEATH | LIVING | word_set("os overall vital globale global d")
_ABBREVIATIONS = {
    "disease free": "dfs",
    "progression free": "pfs",
    "relapse free": "rfs",
    "recurrence free": "rfs",
    "event free": "efs",
    "free": "efs",
    "disease specific": "dss",
    "metastasis free": "mfs",
    "distant metastasis free": "dmfs",
}
ENDPOINTS = word_set("os dfs pfs rfs efs dss css bcss dfi pfi mfs dmfs ttp ttr") | RELAPSE
_SUFFIX = re.compile(
    r"(.+?)(time|status|stat|date|datum|zeit|dauer|duur|event|cens|days|months|years|时间|状态|日期)"
)
# Where time is counted from says nothing of the endpoint.
_SINCE = re.compile(rf"\b(from|since|after) (date of )?({'|'.join(ORIGIN)})\b")


@dataclass(frozen=True)
class Name:
    words: frozenset[str]
    # Which endpoint it belongs to: "os", "dfs", ..., or "" if it does not say.
    subject: str
    unit: TimeUnit | None

    def has(self, vocabulary: frozenset[str]) -> bool:
        return not self.words.isdisjoint(vocabulary)

    @property
    def is_time(self) -> bool:
        named = self.has(TIME | SURVIVAL | ENDPOINTS | FOLLOW_UP)
        return named and not self.has(NO_TIME | DATE)

    @property
    def is_status(self) -> bool:
        return self.has(STATUS | ENDPOINTS | DEATH | LIVING | SURVIVAL)


def read_name(name: str, description: str = "") -> Name:
    """What stands in brackets, such as a unit or the codes' meanings, does not name the subject."""
    if description and re.fullmatch(r"(?i)(v|var|q|x)_?\d+", name):  # only the label says what it is
        name = description
    found: list[str] = []
    for word in _SINCE.sub("", " ".join(words(re.sub(r"[(\[].*", "", name) or name))).split():
        compound = None if word in STATUS | TIME else _SUFFIX.fullmatch(word)
        found += compound.groups() if compound else [word]
    own = [word for word in found if word not in TIME | DATE | STATUS | LAST | _FILLERS]
    specific = " ".join(word for word in own if word not in _OVERALL)
    subject = _ABBREVIATIONS.get(specific, specific) or ("os" if own else "")
    said = {*found, *words(name), *words(description)}
    units = [unit for unit, spellings in UNITS.items() if said & spellings]
    return Name(frozenset(found), subject, units[0] if len(units) == 1 else None)
