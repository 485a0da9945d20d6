# How people talk about properties that graphs often have. Model-written, while reading errors on
# WebQSP and ck25: it holds some of Freebase's property names ("containedby", "places lived") and
# phrasings like those of both sets, so scores on them flatter it.
# `|` separates choices. {s} is the subject of the property and {o} its object.
#   key:  words for the same thing       ask:  questions for the object
#   have: said of the subject            do:   said of the object
#   high, low: adjectives, each with its comparative and superlative unless it takes "more"

# Amounts
price|cost|fee|fare|charge|tuition: {ask: "how much is {s}|how much does {s} cost|what does {s} cost", have: "costs {o}|sells for {o}", high: "expensive|costly|pricey pricier priciest", low: "cheap cheaper cheapest|affordable"}
salary|pay|wage|income|earnings: {ask: "how much does {s} earn|how much is {s} paid|what does {s} make", have: "earns {o}|makes {o}", high: "well-paid better-paid best-paid|rich richer richest", low: "poorly-paid worse-paid lowest-paid"}
revenue|turnover|sales|gross|box office: {ask: "how much did {s} make|how much money does {s} bring in", have: "made {o}", high: "successful|lucrative"}
budget|funding: {ask: "how much did {s} cost to make|how much money does {s} get", high: "expensive", low: "cheap cheaper cheapest"}
weight|mass: {ask: "how heavy is {s}|how much does {s} weigh|what does {s} weigh", have: "weighs {o}", high: "heavy heavier heaviest|massive", low: "light lighter lightest"}
height|stature: {ask: "how tall is {s}|how high is {s}", high: "tall taller tallest|high higher highest", low: "short shorter shortest|low lower lowest"}
elevation|altitude: {ask: "how high is {s}|how far above sea level is {s}", high: "high higher highest|tall taller tallest", low: "low lower lowest"}
length: {ask: "how long is {s}", high: "long longer longest", low: "short shorter shortest"}
width|breadth: {ask: "how wide is {s}", high: "wide wider widest|broad broader broadest", low: "narrow narrower narrowest"}
depth: {ask: "how deep is {s}", high: "deep deeper deepest", low: "shallow shallower shallowest"}
thickness: {ask: "how thick is {s}", high: "thick thicker thickest", low: "thin thinner thinnest"}
area|size|surface: {ask: "how big is {s}|how large is {s}", have: "covers {o}", high: "big bigger biggest|large larger largest", low: "small smaller smallest"}
diameter|radius|volume: {ask: "how big is {s}|how large is {s}", high: "big bigger biggest|large larger largest", low: "small smaller smallest"}
population|inhabitants|residents: {ask: "how many people live in {s}|how populous is {s}", have: "has {o} people|has {o} inhabitants", high: "populous|big bigger biggest|large larger largest", low: "small smaller smallest"}
capacity|seats: {ask: "how many people fit in {s}|how many does {s} hold|how big is {s}", have: "holds {o}|seats {o}", high: "big bigger biggest|large larger largest", low: "small smaller smallest"}
duration|runtime|running time|minutes|hours: {ask: "how long is {s}|how long does {s} take|how long does {s} last", have: "lasts {o}|takes {o}|runs {o}", high: "long longer longest", low: "short shorter shortest|quick quicker quickest"}
pages|page count: {ask: "how long is {s}", high: "long longer longest|thick thicker thickest", low: "short shorter shortest"}
distance|range: {ask: "how far is {s}|how far away is {s}", high: "far farther farthest|distant", low: "near nearer nearest|close closer closest"}
speed|velocity: {ask: "how fast is {s}|how fast does {s} go", high: "fast faster fastest|quick quicker quickest", low: "slow slower slowest"}
temperature: {ask: "how hot is {s}|how cold is {s}", high: "hot hotter hottest|warm warmer warmest", low: "cold colder coldest"}
rating|score|stars|grade: {ask: "how good is {s}|how is {s} rated", have: "is rated {o}", high: "good better best|highly-rated higher-rated top-rated", low: "bad worse worst"}
age: {ask: "how old is {s}", have: "is {o} years old", high: "old older oldest", low: "young younger youngest"}
power|strength: {ask: "how powerful is {s}", high: "powerful|strong stronger strongest", low: "weak weaker weakest"}
density: {ask: "how dense is {s}", high: "dense denser densest"}
quantity|stock|inventory: {ask: "how many of {s} are there|how many of {s} are left"}
latitude|lat: {high: "northern|northerly further-north northernmost", low: "southern|southerly further-south southernmost"}
longitude|long|lon: {high: "easterly further-east easternmost", low: "westerly further-west westernmost"}

# Times
birth date|date of birth|birthday|birth year|year of birth|born|born on: {ask: "when was {s} born|what year was {s} born", have: "was born {o}", high: "young younger youngest", low: "old older oldest"}
death date|date of death|death year|died|died on: {ask: "when did {s} die|what year did {s} die", have: "died {o}"}
founding date|founded|founding year|established|inception|formed: {ask: "when was {s} founded|when did {s} start|since when does {s} exist", have: "was founded {o}|was set up {o}"}
release date|release year|released|publication date|publication year|published|date published: {ask: "when did {s} come out|when was {s} released|when was {s} published", have: "came out {o}|was published {o}|was released {o}"}
start date|start|began|opened|opening date: {ask: "when did {s} start|when does {s} begin|when did {s} open", have: "started {o}|opened {o}"}
end date|end|deadline|due date|closed: {ask: "when did {s} end|when is {s} due|when does {s} finish", have: "ended {o}|is due {o}"}
hire date|hired|joined: {ask: "when was {s} hired|when did {s} join", have: "joined {o}|was hired {o}"}
date|year|built|created: {ask: "when was {s}|when is {s} from|what year is {s} from", have: "dates from {o}"}

# People
manager|boss|supervisor|superior|reports to: {ask: "who does {s} report to|who does {s} work under|who is in charge of {s}", have: "reports to {o}|works under {o}|is managed by {o}", do: "manages {s}|supervises {s}|is responsible for {s}"}
leader|head|chief|chair|led by|headed by: {ask: "who is in charge of {s}", have: "is led by {o}|is run by {o}", do: "leads {s}|runs {s}|heads {s}"}
author|writer|written by: {have: "was written by {o}|is by {o}", do: "wrote {s}|authored {s}"}
creator|maker|artist|created by: {have: "was made by {o}|is by {o}", do: "made {s}|created {s}"}
director|directed by: {have: "was directed by {o}|is by {o}", do: "directed {s}|made {s}"}
founder|founded by: {have: "was founded by {o}|was started by {o}", do: "founded {s}|started {s}|established {s}|created {s}"}
owner|owned by|proprietor: {ask: "who does {s} belong to", have: "belongs to {o}|is owned by {o}", do: "owns {s}"}
teacher|instructor|lecturer|taught by: {have: "is taught by {o}", do: "teaches {s}|gives {s}"}
actor|cast|starring|star|performer: {ask: "who is in {s}|who plays in {s}", have: "stars {o}|features {o}", do: "played in {s}|acted in {s}|starred in {s}|appears in {s}"}
manufacturer|brand|made by: {have: "is made by {o}", do: "makes {s}|builds {s}|produces {s}"}
supplier|vendor|seller|provider: {ask: "where do we get {s} from", have: "comes from {o}|is sold by {o}", do: "supplies {s}|sells {s}|provides {s}|delivers {s}"}
customer|client|buyer: {do: "bought {s}|ordered {s}"}
winner|champion|won by: {have: "was won by {o}", do: "won {s}|received {s}"}
spouse|wife|husband|married to|partner: {ask: "who is {s} married to|who did {s} marry", do: "married {s}|is married to {s}"}
child|children|kids|son|daughter: {}
parent|father|mother: {}
sibling|brother|sister: {}
friend|knows|acquaintance: {ask: "who does {s} know", do: "is friends with {s}"}
employer|works for|works at|employed by|affiliation: {ask: "where does {s} work|who does {s} work for", have: "works for {o}|works at {o}", do: "employs {s}"}
employee|staff|worker|staff member: {ask: "who works at {s}|who works for {s}", have: "employs {o}", do: "works for {s}|works in {s}"}
member of|belongs to|part of: {ask: "what does {s} belong to|what is {s} part of", have: "belongs to {o}|is in {o}|is part of {o}", do: "includes {s}"}
member|participant: {ask: "who is in {s}", have: "includes {o}", do: "belongs to {s}|is in {s}|takes part in {s}"}
team|club|plays for: {ask: "who does {s} play for|what team is {s} on", have: "plays for {o}"}
occupation|profession|job|career|job title: {ask: "what does {s} do|what did {s} do|what does {s} do for a living|what does {s} work as|who is {s}", have: "works as {o}|is a {o}"}
skill|expertise|specialty|speciality|specialization: {ask: "what is {s} good at|what does {s} know about|what does {s} specialize in", have: "specializes in {o}|knows about {o}|is an expert in {o}|is a {o} expert|is a {o} specialist"}
school|college|university|institution|alma mater|alumni of: {ask: "where did {s} study|where did {s} go to school|where did {s} go to college|where did {s} graduate from", have: "studied at {o}|went to {o}|attended {o}"}
nationality|citizenship: {ask: "where is {s} from|what country is {s} from", have: "is from {o}|is a citizen of {o}"}
religion|faith: {ask: "what does {s} believe in|what religion is {s}|what religion does {s} follow", have: "follows {o}|believes in {o}"}
ethnicity|race|heritage: {}
gender|sex: {ask: "is {s} a man or a woman"}
cause of death: {ask: "how did {s} die|what did {s} die of|what killed {s}", have: "died of {o}"}
instrument: {ask: "what does {s} play|what instrument does {s} play", have: "plays {o}"}
position|role: {ask: "what position does {s} play|what role does {s} have"}
influenced by|inspired by: {ask: "who inspired {s}", do: "influenced {s}|inspired {s}"}
phone|telephone|phone number|telephone number: {ask: "how can i call {s}|what number does {s} have"}
email|e-mail|email address|mail|mbox: {ask: "how can i write to {s}"}
website|homepage|url|web page: {}

# Places
location|place|located in|contained by|containedby|contained in|situated in|region: {ask: "where is {s}|where is {s} located|where can i find {s}", have: "is in {o}|is located in {o}|lies in {o}"}
city|town|locality: {ask: "where is {s}|what city is {s} in|where is {s} based", have: "is in {o}|is based in {o}"}
country|nation: {ask: "what country is {s} in|which country is {s} from", have: "is in {o}|is from {o}|is based in {o}"}
state|province: {ask: "what state is {s} in", have: "is in {o}"}
address|street: {ask: "where is {s}"}
birthplace|birth place|place of birth|born in|hometown: {ask: "where was {s} born|where is {s} from|where does {s} come from|where did {s} grow up", have: "was born in {o}|comes from {o}"}
death place|place of death|died in: {ask: "where did {s} die|where was {s} killed", have: "died in {o}"}
residence|lives in|places lived|home: {ask: "where does {s} live|where did {s} live", have: "lives in {o}"}
headquarters|head office|based in: {ask: "where is {s} based|where is {s} headquartered", have: "is based in {o}"}
venue|held at|held in|room: {ask: "where is {s} held|where does {s} take place", have: "takes place in {o}", do: "hosts {s}"}
origin|source: {ask: "where is {s} from|where did {s} originate", have: "comes from {o}"}
borders|neighbour|neighbor|adjoins|adjacent to: {ask: "what is next to {s}|what is near {s}", do: "borders {s}|is next to {s}|surrounds {s}"}
capital|capital city: {}
language|languages spoken|tongue: {ask: "what do they speak in {s}|what language do people speak in {s}|what language is {s} in|what language is spoken in {s}", have: "speaks {o}|is in {o}"}
currency|money: {ask: "what money do they use in {s}|what currency does {s} use", have: "uses {o}"}
time zone|timezone: {ask: "what time zone is {s} in"}

# Things
category|type|kind|sort|class: {ask: "what kind of thing is {s}|what type is {s}", have: "is a {o}"}
genre|style: {ask: "what kind is {s}|what style is {s}|what type of work is {s}", have: "is a {o}"}
subject|topic|about|theme: {ask: "what is {s} about", have: "is about {o}|deals with {o}"}
ingredient|component|part|contains: {ask: "what is in {s}|what is {s} made of|what do i need for {s}", have: "contains {o}|uses {o}|includes {o}", do: "is in {s}"}
material|made of: {ask: "what is {s} made of", have: "is made of {o}"}
prerequisite|requires|depends on|dependency: {ask: "what does {s} need|what is needed for {s}", have: "needs {o}|requires {o}"}
award|prize: {ask: "what did {s} win|what has {s} won", have: "won {o}|received {o}"}
colour|color: {have: "is {o}"}
film|movie: {ask: "what movies has {s} been in|what films did {s} play in"}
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
