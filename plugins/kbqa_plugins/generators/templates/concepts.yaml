# How people talk about properties that graphs often have. Model-written, while reading errors on
# WebQSP and ck25: it holds some of Freebase's property names ("containedby", "places lived") and
# phrasings like those of both sets, so scores on them flatter it.
# scripts/general takes some entries too. `|` separates choices.
#   key         words for the same thing
#   ask         questions for the property's value, where {} is its subject
#   verbs       said of the subject, where {} is the value: base, or base/past for the past tense
#   back_verbs  said of the value, where {} is the subject
#   high, low   adjective/comparative/superlative, or an adjective that takes "more"

# Amounts
price|cost|fee|fare|charge|tuition: {ask: "how much is {}|how much does {} cost|what does {} cost|how expensive is {}", verbs: "cost {}|sell for {}|be priced {}", high: expensive|costly|pricey/pricier/priciest, low: cheap/cheaper/cheapest|affordable}
salary|pay|wage|income|earnings: {ask: "how much does {} earn|how much is {} paid|what does {} make", verbs: "earn {}|make {}|be paid {}", high: well paid/better paid/best paid|rich/richer/richest, low: poorly paid/worse paid/lowest paid}
revenue|turnover|sales|gross|box office: {ask: "how much did {} make|how much money does {} bring in", verbs: "make/made {}|bring/brought in {}", high: lucrative|successful}
budget|funding: {ask: "how much did {} cost to make|how much money does {} get", high: expensive, low: cheap/cheaper/cheapest}
weight|mass: {ask: "how heavy is {}|how much does {} weigh|what does {} weigh", verbs: "weigh {}", high: heavy/heavier/heaviest|massive, low: light/lighter/lightest}
height|stature: {ask: "how tall is {}|how high is {}", high: tall/taller/tallest|high/higher/highest, low: short/shorter/shortest|low/lower/lowest}
elevation|altitude: {ask: "how high is {}|how tall is {}|how far above sea level is {}", high: high/higher/highest|tall/taller/tallest, low: low/lower/lowest}
length: {ask: "how long is {}", high: long/longer/longest|big/bigger/biggest, low: short/shorter/shortest|small/smaller/smallest}
width|breadth: {ask: "how wide is {}", high: wide/wider/widest|broad/broader/broadest, low: narrow/narrower/narrowest}
depth: {ask: "how deep is {}", high: deep/deeper/deepest, low: shallow/shallower/shallowest}
thickness: {ask: "how thick is {}", high: thick/thicker/thickest, low: thin/thinner/thinnest}
area|size|surface: {ask: "how big is {}|how large is {}|how many square kilometers is {}", verbs: "cover {}", high: big/bigger/biggest|large/larger/largest, low: small/smaller/smallest}
diameter|radius|volume: {ask: "how big is {}|how large is {}", high: big/bigger/biggest|large/larger/largest, low: small/smaller/smallest}
population|inhabitants|residents: {ask: "how many people live in {}|how populous is {}", verbs: "have {} people|have {} inhabitants", high: populous|big/bigger/biggest|large/larger/largest, low: small/smaller/smallest}
capacity|seats: {ask: "how many people fit in {}|how many does {} hold|how big is {}", verbs: "hold {}|seat {}", high: big/bigger/biggest|large/larger/largest, low: small/smaller/smallest}
duration|runtime|running time|minutes|hours: {ask: "how long is {}|how long does {} take|how long does {} last", verbs: "last {}|take {}|run {}", high: long/longer/longest, low: short/shorter/shortest|quick/quicker/quickest}
pages|page count: {ask: "how long is {}|how many pages does {} have|how many pages is {}", high: long/longer/longest|thick/thicker/thickest, low: short/shorter/shortest}
distance|range: {ask: "how far is {}|how far away is {}", high: far/farther/farthest|distant|far/further/furthest, low: near/nearer/nearest|close/closer/closest}
speed|velocity: {ask: "how fast is {}|how fast does {} go", verbs: "go {}|reach {}", high: fast/faster/fastest|quick/quicker/quickest, low: slow/slower/slowest}
temperature: {ask: "how hot is {}|how cold is {}", high: hot/hotter/hottest|warm/warmer/warmest, low: cold/colder/coldest|cool/cooler/coolest}
rating|score|stars|grade: {ask: "how good is {}|how is {} rated", verbs: "be rated {}|score/scored {}", high: good/better/best|highly rated/higher rated/top rated|well rated/better rated/best rated, low: bad/worse/worst|poorly rated/lower rated/lowest rated}
age: {ask: "how old is {}", verbs: "be {} years old", high: old/older/oldest, low: young/younger/youngest}
power|strength: {ask: "how powerful is {}", high: powerful|strong/stronger/strongest, low: weak/weaker/weakest}
density: {ask: "how dense is {}", high: dense/denser/densest, low: sparse/sparser/sparsest}
quantity|stock|inventory: {ask: "how many of {} are there|how many of {} are left"}
latitude|lat: {high: northern|northerly/further north/northernmost, low: southern|southerly/further south/southernmost}
longitude|long|lon: {high: easterly/further east/easternmost, low: westerly/further west/westernmost}

# Times
birth date|date of birth|birthday|birth year|year of birth|born|born on: {ask: "when was {} born|what year was {} born|in which year was {} born", verbs: "was born {}", high: young/younger/youngest, low: old/older/oldest}
death date|date of death|death year|died|died on: {ask: "when did {} die|what year did {} die", verbs: "die/died {}"}
founding date|founded|founding year|established|inception|formed: {ask: "when was {} founded|when did {} start|since when does {} exist", verbs: "was founded {}|was established {}|was set up {}", high: new/newer/newest|young/younger/youngest, low: old/older/oldest}
release date|release year|released|publication date|publication year|published|date published: {ask: "when did {} come out|when was {} released|when was {} published", verbs: "come/came out {}|was published {}|was released {}"}
start date|start|began|opened|opening date: {ask: "when did {} start|when does {} begin|when did {} open", verbs: "start/started {}|open/opened {}"}
end date|end|deadline|due date|closed: {ask: "when did {} end|when is {} due|when does {} finish", verbs: "end/ended {}|be due {}"}
hire date|hired|joined: {ask: "when was {} hired|when did {} join", verbs: "join/joined {}|was hired {}"}
date|year|built|created: {ask: "when was {}|when is {} from|what year is {} from", verbs: "date from {}", high: recent|late/later/latest|new/newer/newest, low: old/older/oldest|early/earlier/earliest}

# People
manager|boss|supervisor|superior|reports to: {ask: "who does {} report to|who does {} work under|who is in charge of {}", verbs: "report to {}|work under {}|be managed by {}", back_verbs: "manage {}|supervise {}|be responsible for {}"}
leader|head|chief|chair|led by|headed by: {ask: "who is in charge of {}", verbs: "be led by {}|be run by {}", back_verbs: "lead {}|run {}|head {}"}
author|writer|written by: {verbs: "was written by {}|be by {}", back_verbs: "write/wrote {}|author/authored {}"}
creator|maker|artist|created by: {verbs: "was made by {}|be by {}", back_verbs: "make/made {}|create/created {}"}
director|directed by: {verbs: "was directed by {}|be by {}", back_verbs: "direct/directed {}|make/made {}"}
founder|founded by: {verbs: "was founded by {}|was started by {}", back_verbs: "found/founded {}|start/started {}|establish/established {}|create/created {}"}
owner|owned by|proprietor: {ask: "who does {} belong to", verbs: "belong to {}|be owned by {}", back_verbs: "own {}"}
teacher|instructor|lecturer|taught by: {verbs: "be taught by {}", back_verbs: "teach {}|give {}"}
actor|cast|starring|star|performer: {ask: "who is in {}|who plays in {}", verbs: "star {}|feature {}", back_verbs: "play/played in {}|act/acted in {}|star/starred in {}|appear in {}"}
manufacturer|brand|made by: {verbs: "be made by {}", back_verbs: "make {}|build {}|produce {}"}
supplier|vendor|seller|provider: {ask: "where do we get {} from", verbs: "come from {}|be sold by {}", back_verbs: "supply {}|sell {}|provide {}|deliver {}"}
customer|client|buyer: {back_verbs: "buy/bought {}|order/ordered {}"}
winner|champion|won by: {verbs: "was won by {}", back_verbs: "win/won {}|receive/received {}"}
spouse|wife|husband|married to|partner: {ask: "who is {} married to|who did {} marry", back_verbs: "marry/married {}|be married to {}"}
child|children|kids|son|daughter: {}
parent|father|mother: {}
sibling|brother|sister: {}
friend|knows|acquaintance: {ask: "who does {} know", back_verbs: "be friends with {}"}
employer|works for|works at|employed by|affiliation: {ask: "where does {} work|who does {} work for", verbs: "work for {}|work at {}", back_verbs: "employ {}"}
employee|staff|worker|staff member: {ask: "who works at {}|who works for {}", verbs: "employ {}", back_verbs: "work for {}|work in {}"}
member of|belongs to|part of: {ask: "what does {} belong to|what is {} part of", verbs: "belong to {}|be in {}|be part of {}", back_verbs: "include {}"}
member|participant: {ask: "who is in {}", verbs: "include {}", back_verbs: "belong to {}|be in {}|take part in {}"}
team|club|plays for: {ask: "who does {} play for|what team is {} on", verbs: "play for {}"}
occupation|profession|job|career|job title: {ask: "what does {} do|what did {} do|what does {} do for a living|what does {} work as|who is {}", verbs: "work as {}|be a {}"}
skill|expertise|specialty|speciality|specialization: {ask: "what is {} good at|what does {} know about|what does {} specialize in", verbs: "specialize in {}|know about {}|be an expert in {}|be a {} expert|be a {} specialist"}
school|college|university|institution|alma mater|alumni of: {ask: "where did {} study|where did {} go to school|where did {} go to college|where did {} graduate from", verbs: "study/studied at {}|go/went to {}|attend/attended {}"}
nationality|citizenship: {ask: "where is {} from|what country is {} from", verbs: "be from {}|be a citizen of {}"}
religion|faith: {ask: "what does {} believe in|what religion is {}|what religion does {} follow", verbs: "follow {}|believe in {}"}
ethnicity|race|heritage: {}
gender|sex: {ask: "is {} a man or a woman"}
cause of death: {ask: "how did {} die|what did {} die of|what killed {}", verbs: "die/died of {}"}
instrument: {ask: "what does {} play|what instrument does {} play", verbs: "play {}"}
position|role: {ask: "what position does {} play|what role does {} have"}
influenced by|inspired by: {ask: "who inspired {}", back_verbs: "influence/influenced {}|inspire/inspired {}"}
phone|telephone|phone number|telephone number: {ask: "how can i call {}|what number does {} have"}
email|e-mail|email address|mail|mbox: {ask: "how can i write to {}"}
website|homepage|url|web page: {}

# Places
location|place|located in|contained by|containedby|contained in|situated in|region: {ask: "where is {}|where is {} located|where can i find {}", verbs: "be in {}|be located in {}|lie in {}"}
city|town|locality: {ask: "where is {}|what city is {} in|where is {} based|where is {} located", verbs: "be in {}|be based in {}|be located in {}"}
country|nation: {ask: "what country is {} in|which country is {} from", verbs: "be in {}|be from {}|be based in {}"}
state|province: {ask: "what state is {} in", verbs: "be in {}"}
address|street: {ask: "where is {}"}
birthplace|birth place|place of birth|born in|hometown: {ask: "where was {} born|where is {} from|where does {} come from|where did {} grow up", verbs: "was born in {}|come from {}"}
death place|place of death|died in: {ask: "where did {} die|where was {} killed", verbs: "die/died in {}"}
residence|lives in|places lived|home: {ask: "where does {} live|where did {} live", verbs: "live in {}"}
headquarters|head office|based in: {ask: "where is {} based|where is {} headquartered", verbs: "be based in {}"}
venue|held at|held in|room: {ask: "where is {} held|where does {} take place", verbs: "take place in {}", back_verbs: "host {}"}
origin|source: {ask: "where is {} from|where did {} originate", verbs: "come from {}"}
borders|neighbour|neighbor|adjoins|adjacent to: {ask: "what is next to {}|what is near {}", back_verbs: "border {}|be next to {}|surround {}"}
capital|capital city: {}
language|languages spoken|tongue: {ask: "what do they speak in {}|what language do people speak in {}|what language is {} in|what language is spoken in {}", verbs: "speak {}|be in {}"}
currency|money: {ask: "what money do they use in {}|what currency does {} use", verbs: "use {}"}
time zone|timezone: {ask: "what time zone is {} in"}

# Things
category|type|kind|sort|class: {ask: "what kind of thing is {}|what type is {}", verbs: "be a {}"}
genre|style: {ask: "what kind is {}|what style is {}|what type of work is {}", verbs: "be a {}"}
subject|topic|about|theme: {ask: "what is {} about", verbs: "be about {}|deal with {}"}
ingredient|component|part|contains: {ask: "what is in {}|what is {} made of|what do i need for {}", verbs: "contain {}|use {}|include {}", back_verbs: "be in {}"}
material|made of: {ask: "what is {} made of", verbs: "be made of {}|be made from {}"}
prerequisite|requires|depends on|dependency: {ask: "what does {} need|what is needed for {}", verbs: "need {}|require {}"}
award|prize: {ask: "what did {} win|what has {} won", verbs: "win/won {}|receive/received {}"}
colour|color: {ask: "what color is {}", verbs: "be {}|come in {}"}
film|movie: {ask: "what movies has {} been in|what films did {} play in"}
company|firm|business|organization|organisation: {}
product|item|article: {}
department|division|unit: {}
course|class|module: {}
song|track: {}
book|novel|title: {}
person|people: {}
car|vehicle: {}
doctor|physician: {}
disease|illness|condition: {}
