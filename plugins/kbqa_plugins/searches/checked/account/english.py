"""Kinds of English word that say nothing about the data. Model-written."""


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _listed(
    "a an the all any each every some this that these those both either neither another no its "
    "his her their our my your whose which what many much several"
)
PREPOSITIONS = _listed(
    "about above across after against along among amongst around as at before below between "
    "beyond by during except for from in including inside into like of off on onto out over per "
    "since than through throughout till to toward towards under until up upon versus via vs with "
    "within without behind regarding concerning using containing"
)
AUXILIARIES = _listed(
    "am is are was were be been being do does did done has have had having can could will would "
    "shall should may might must get gets got gotten s re ve ll d m don doesn didn isn aren wasn "
    "weren haven hasn hadn t"
)
QUESTION_WORDS = _listed("what whats which who whos whom whose where when how why whether")
PRONOUNS = _listed(
    "i me we us you he him she it they them one ones there here someone somebody something anyone "
    "anybody anything everyone everybody everything itself themselves himself herself"
)
CONJUNCTIONS = _listed("and or but nor also then so if while whereas plus not")
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | AUXILIARIES | QUESTION_WORDS | PRONOUNS | CONJUNCTIONS

COMMANDS = _listed(
    "list show give tell find name return display provide state identify indicate mention get "
    "fetch retrieve print output select report describe determine calculate compute count sum "
    "specify write note enumerate cite look pull bring include sort order rank arrange group "
    "search tally check see know want need add present point figure compare take"
)
"""As the first verb of a sentence, they only ask."""

IDLE_WORDS = _listed(
    "please kindly different distinct unique various full whole entire exact exactly actual "
    "actually specific specifically particular given following corresponding respective "
    "respectively associated related relevant individual individually possible existing known "
    "named called titled entitled listed recorded stored shown mentioned currently now presently "
    "ever already yet still just too well together overall altogether combined really again down "
    "away such same other others else own said approximately approximate roughly based according "
    "far specified certain simply separately collectively etc highly poorly widely finally mr mrs "
    "ms dr anywhere possibly eventually originally officially cumulative accumulated aggregate "
    "detailed addition"
)
"""Adjectives and adverbs that pick out nothing."""

OF_A_FOLLOW_UP = _listed(
    "instead opposite reverse rest filter limit restrict narrow keep leave exclude add include "
    "drop remove sort rank count list show name split break table result results previous above "
    "ok update chart column record records give tell speaking"
)
"""They only say how the previous answer is to change."""

FRAMES = _listed(
    "pair combination "
    "name title list information info detail data record entry row line result thing item "
    "instance case term word letter string substring character text phrase set collection order"
)
"""Nouns that only frame another, as in "the list of" and "details of"."""

AMOUNTS = _listed("number amount quantity count total figure value sum time")
KINDS = _listed("kind type sort range variety")
TAILS = (
    FRAMES
    | AMOUNTS
    | KINDS
    | _listed(
        "place spot position level member part group way system ranking history score rate status "
        "code table manner person"
    )
)
"""Nouns that add nothing to the one before them, as in "staff members"."""

THE_DATA = _listed(
    "database dataset data graph table file spreadsheet record records results system list "
    "catalog catalogue collection world company business firm organization organisation school "
    "college university hotel hospital library store shop league competition"
)
"""After "the" or "our", they are all that the graph is about, unless it has such a class."""

LIGHT_VERBS = _listed(
    "be have do get make take give go come put place hold keep use exist appear occur happen "
    "belong include contain involve list record store show find know see call name associate "
    "relate correspond link connect refer represent consider remain become carry locate situate "
    "base offer provide receive feature comprise consist possess fall lie serve assign identify "
    "mention describe denote mark label classify categorize categorise set conduct perform issue "
    "file submit enter generate achieve obtain earn gain reach attain last require continue "
    "process participate engage need want look equal mean stand run add sit bring yield"
)
"""Verbs that add nothing to their nouns, even with no object."""

LINKING_VERBS = _listed(
    "raise affiliate ask "
    "live reside stay dwell work employ hire play act star sing write author compose publish "
    "release produce manufacture build create develop design direct own manage lead head "
    "supervise report teach study attend enrol enroll join buy purchase order rent borrow sell "
    "supply stock deliver ship send pay charge spend cost host visit travel fly drive operate "
    "handle process cover speak originate win award compete race score rate review like follow "
    "treat prescribe book reserve organize organise sponsor fund support cater tag post upload "
    "stream broadcast air screen launch print draw paint cook bake grow house accommodate border "
    "flow pass stop depart arrive land start begin open found establish voice portray cast coach "
    "train advise major graduate vote elect govern distribute contribute cause affect connect "
    "attach equip install specialize specialise care deal rank confer grant collect gather "
    "register available responsible present choose pick select share center centre encompass "
    "incur hail interact lend loan"
)
"""Verbs that, between two things, may only name the link between them."""

COURTESIES = _listed(
    "hi hello hey hiya howdy yo greetings dear morning afternoon evening folks guys mate sir "
    "madam ok okay alright right well so um uh er erm hmm hm oh ah oops anyway anyhow btw fyi "
    "actually basically honestly quick quickly please pls plz kindly thanks thank thx thanx ty "
    "tia ta cheers regards wishes appreciate appreciated grateful obliged sorry apologies apology "
    "apologise apologize excuse pardon forgive question questions favour favor wonder wondering "
    "wondered curious curiosity asking checking help helpful possible possibly perhaps maybe "
    "chance convenient convenience whenever rush hurry asap pressure worries idea clue great nice "
    "lovely wonderful excellent brilliant awesome perfect cool fantastic finally lastly followup "
    "bye goodbye cheerio "
    "reference sanity interest hope hoping thing let lets need know remind reminder i me my you "
    "your im ive youre advise thought ideas trouble sense"
)
"""A greeting, a thanks, an apology or an explanation has one of these."""

TALK = COURTESIES | _listed(
    "good day team friend buddy assistant bot kbqa really just real kind best many much very lot "
    "lots bunch million ton heaps advance gratitude bother bothering bug bugging trouble "
    "troubling disturb disturbing interrupt interrupting pester hassle inconvenience silly stupid "
    "dumb obvious basic simple easy random odd small little short brief tiny query queries "
    "request ask asked asks interested keen knowing knows tell telling told say recall remember "
    "forgot forget forgotten refresh memory helps helping hand assist assistance mind moment "
    "minute second sec mo time free spare busy urgent urgently soon worry problem able manage "
    "like love want wanted wants needed needs hoped trying try looking look looked check double "
    "confirm verify clarify sure unsure happen find finding figure figuring work working dig pull "
    "get getting give giving see go going think thinking guess super fine wonderful amazing "
    "excellent useful handy star lifesaver legend hero saver life way more next last final first "
    "follow new now today again before forward hearing hear answer answers reply response info "
    "information detail record records context note notes report reports slide slides deck "
    "presentation meeting talk call project homework assignment article paper research survey "
    "study audit review spreadsheet email boss manager colleague colleagues coworker client "
    "someone preparing prepare writing making doing putting together finishing drafting tomorrow "
    "later monday tuesday wednesday thursday friday weekend week trust everyone everybody bear "
    "cheeky humour humor indulge listen lend sake matter fact case top head offhand around start "
    "stuck struggling lost confused bit too enough patience effort support take care enjoy rest "
    "owe mean means made make thats whats dont cant wont makes things long shot"
)
"""All the words of such phrases. Alone, "email" or "project" may be what is asked for."""
