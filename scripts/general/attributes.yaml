# Properties that many kinds of thing have, and how people speak of them. Model-written.
# `|` separates choices, and {} is the thing or the value.
#   labels  what a graph may call it          nouns  what people also call it
#   ask     questions for its value           verbs  said of a thing with that value; base/past
#   high, low  adjective/comparative/superlative, or an adjective that takes "more"
#   like    an entry of the `templates` generator's concepts.yaml, for its ask, verbs, high and low
#   one of: range (numbers), years, values (a few strings), flag, code

price: {like: price, range: [2, 900], labels: price|cost|unit price|list price|price usd, nouns: price|cost, units: dollars|euros}
fee: {range: [10, 3000], labels: fee|charge|rate|fare, nouns: fee|price|cost, ask: "how much does {} charge|how much is {}", verbs: "charge {}|cost {}", units: dollars|pounds, high: expensive, low: cheap/cheaper/cheapest}
salary: {like: salary, range: [20000, 250000], labels: salary|pay|annual salary|wage|income|sal, nouns: salary|pay|earnings, units: a year|dollars, high: well paid/better paid/best paid|highly paid/higher paid/highest paid, most: earn|make}
revenue: {like: revenue, range: [100000, 900000000], labels: revenue|turnover|sales|gross|annual revenue, nouns: revenue|sales|takings, units: dollars, most: make/made}
budget: {range: [50000, 200000000], labels: budget|funding|total budget, nouns: budget|funding, ask: "how much money does {} get|how big is the budget of {}", units: dollars|euros, high: well funded/better funded/best funded|expensive, low: cheap/cheaper/cheapest}
weight: {like: weight, range: [1, 900], labels: weight|mass|weight kg|wt|net weight, nouns: weight|mass, units: kg|kilos|pounds|grams, high: heavy/heavier/heaviest, most: weigh}
height: {like: height, range: [10, 800], labels: height|height m|height cm|ht, nouns: height, units: metres|cm|feet}
elevation: {like: elevation, range: [5, 8000], labels: elevation|altitude|height|elev|metres above sea level, nouns: elevation|altitude|height, units: metres|feet|m}
length: {like: length, range: [3, 6000], labels: length|length km|len|total length, nouns: length, units: km|miles|metres}
width: {like: width, range: [2, 300], labels: width|breadth|width cm, nouns: width, units: cm|inches|metres}
depth: {like: depth, range: [2, 1500], labels: depth|max depth|depth m, nouns: depth, units: metres|feet}
area: {like: area, range: [20, 900000], labels: area|surface area|area km2|size|land area, nouns: area|size, units: square km|square miles|hectares}
floor_area: {range: [20, 600], labels: floor area|size|square metres|sqft, nouns: size|area, ask: "how big is {}|how large is {}", units: square metres|square feet, high: big/bigger/biggest|large/larger/largest|spacious, low: small/smaller/smallest}
diameter: {like: diameter, range: [10, 150000], labels: diameter|radius|mean radius, nouns: diameter|size, units: km}
population: {range: [40000, 90000000], labels: population|inhabitants|pop|total population|number of residents, nouns: population|number of inhabitants|number of people, ask: "how many people live in {}|how many people are there in {}|how many inhabitants does {} have|how populous is {}|how many citizens does {} have|how many residents are in {}", units: people|inhabitants|residents, counts: people|inhabitants|residents|citizens, high: populous|populated}
town_size: {range: [2000, 9000000], labels: population|inhabitants|pop|residents, nouns: population|size|number of people, ask: "how many people live in {}|how big is {}|how many inhabitants does {} have|how large is {}|how many people does {} have", units: people|inhabitants, counts: people|inhabitants|residents, high: big/bigger/biggest|large/larger/largest|populous|populated, low: small/smaller/smallest}
density: {like: density, range: [1, 900], labels: density|dens, nouns: density}
capacity: {like: capacity, range: [20, 90000], labels: capacity|seats|seating capacity|max occupancy|cap, nouns: capacity|number of seats, ask: "how many people fit in {}|how many seats does {} have|how big is {}", units: people|seats, counts: seats}
duration: {like: duration, range: [2, 240], labels: duration|runtime|running time|minutes|length|duration min, nouns: duration|length|running time, units: minutes}
pages: {like: pages, range: [60, 1200], labels: pages|page count|number of pages|num pages, nouns: page count|length|number of pages, units: pages, counts: pages}
distance: {like: distance, range: [1, 9000], labels: distance|dist|distance km, nouns: distance, units: km|miles}
speed: {like: speed, range: [20, 900], labels: speed|top speed|max speed|velocity, nouns: speed|top speed, units: km/h|mph}
temperature: {like: temperature, range: [1, 460], labels: temperature|mean temperature|temp, nouns: temperature, ask: "how hot is {}|how warm is {}", units: degrees}
rating: {like: rating, range: [1, 10], labels: rating|score|stars|average rating|review score, nouns: rating|score, units: stars|points}
age: {like: age, range: [1, 90], labels: age|age years, nouns: age, verbs: "be aged {}|be {}", units: years old|years}
power: {like: power, range: [5, 900], labels: power|horsepower|output|power kw, nouns: power, units: kw|hp}
stock: {range: [0, 700], labels: stock|quantity|units in stock|qty|inventory, nouns: stock|quantity, ask: "how many units of {} are left|how much stock of {} is there", units: units, counts: units}
calories: {range: [40, 1400], labels: calories|kcal|energy, nouns: calories|calorie count, ask: "how many calories are in {}|how many calories does {} have", units: calories|kcal, counts: calories}
goals: {range: [0, 300], labels: goals|goals scored|num goals, nouns: goals|goal count, ask: "how many goals has {} scored|how many goals does {} have", verbs: "score/scored {}", units: goals, counts: goals}
rooms: {range: [1, 12], labels: bedrooms|number of bedrooms|num bedrooms|bedroom count, nouns: bedrooms|number of bedrooms, ask: "how many bedrooms does {} have|how many bedrooms are in {}", units: bedrooms, counts: bedrooms}
floors: {range: [1, 110], labels: floors|number of floors|storeys|floor count, nouns: floors|number of floors, ask: "how many floors does {} have", units: floors, counts: floors|storeys}
staff: {range: [5, 300000], labels: employees|number of employees|headcount|staff count, nouns: headcount|number of employees, ask: "how many people work at {}|how many employees does {} have|how big is {}", verbs: "employ {}", units: employees|people, counts: employees|staff, high: big/bigger/biggest|large/larger/largest, low: small/smaller/smallest}
visitors: {range: [5000, 9000000], labels: visitors|annual visitors|attendance, nouns: attendance|number of visitors, ask: "how many people visit {}|how many visitors does {} get", verbs: "get {}|draw {}", units: visitors, counts: visitors, high: popular|visited|busy/busier/busiest, low: quiet/quieter/quietest}
downloads: {range: [100, 50000000], labels: downloads|download count|installs, nouns: downloads|number of downloads, ask: "how many downloads does {} have|how often was {} downloaded", units: downloads, counts: downloads, high: popular|downloaded}
views: {range: [100, 80000000], labels: views|view count|plays, nouns: views|number of views, ask: "how many views does {} have", units: views, counts: views, high: popular|viewed|watched}
citations: {range: [0, 9000], labels: citations|citation count|times cited, nouns: citations|number of citations, ask: "how many citations does {} have|how often is {} cited", units: citations, counts: citations, high: cited|influential}
credits: {range: [1, 30], labels: credits|credit points|ects, nouns: credits, ask: "how many credits is {} worth", verbs: "be worth {}", units: credits, counts: credits}
dose: {range: [1, 1000], labels: dose|dosage|daily dose|dose mg, nouns: dose|dosage, units: mg, high: strong/stronger/strongest, low: weak/weaker/weakest}
lifespan: {range: [1, 150], labels: lifespan|life expectancy|max age, nouns: lifespan|life expectancy, ask: "how long does {} live", verbs: "live {}", units: years, high: long lived/longer lived/longest lived}
amount: {range: [10, 90000], labels: amount|total|value|total amount|amt, nouns: amount|value, ask: "how much is {} for|how much is {} worth", verbs: "be worth {}|come to {}", units: dollars|euros, high: big/bigger/biggest|large/larger/largest|valuable, low: small/smaller/smallest}
reliability: {range: [1, 100], labels: uptime|availability|uptime pct, nouns: uptime|availability, units: percent, high: available|stable}
difficulty: {range: [1, 10], labels: difficulty|difficulty level, nouns: difficulty, ask: "how hard is {}|how difficult is {}", high: hard/harder/hardest|difficult, low: easy/easier/easiest}
efficiency: {range: [10, 99], labels: efficiency|efficiency score|eff, nouns: efficiency, ask: "how efficient is {}", units: percent, high: efficient}
risk: {range: [1, 100], labels: risk|risk score|danger level, nouns: risk, ask: "how risky is {}", high: risky/riskier/riskiest|dangerous, low: safe/safer/safest}

born: {like: birth date, years: [1900, 2005], labels: birth date|date of birth|born|birth year|dob|birthday, nouns: date of birth|birth date|birthday}
died: {like: death date, years: [1950, 2020], labels: death date|date of death|died|death year, nouns: date of death}
founded: {like: founding date, years: [1700, 2020], labels: founded|founding date|established|inception|year founded, nouns: founding date|founding year, ask: "when was {} founded|when was {} established|what year was {} set up"}
published: {years: [1850, 2024], labels: published|publication date|year|date published|pub year|issued, nouns: publication date|year|year of publication, ask: "when was {} published|when did {} come out|what year is {} from", verbs: "was published {}|come/came out {}|appear/appeared {}", high: new/newer/newest|recent|late/later/latest, low: old/older/oldest|early/earlier/earliest}
released: {years: [1950, 2024], labels: release date|released|year|release year|launch date, nouns: release date|year, ask: "when was {} released|when did {} come out|what year did {} come out", verbs: "was released {}|come/came out {}|was launched {}", high: new/newer/newest|recent|late/later/latest, low: old/older/oldest|early/earlier/earliest}
built: {years: [1400, 2022], labels: built|year built|construction date|completed|opening date, nouns: construction year|year, ask: "when was {} built|when did {} open", verbs: "was built {}|was completed {}|open/opened {}", high: new/newer/newest|modern, low: old/older/oldest}
hired: {years: [1995, 2024], labels: hire date|start date|joined|hired on|employed since, nouns: hire date|start date, ask: "when was {} hired|when did {} join|when did {} start", verbs: "was hired {}|join/joined {}|start/started {}", high: new/newer/newest|recent, low: early/earlier/earliest}
dated: {like: date, years: [2010, 2025], labels: date|created|created at|timestamp|date created, nouns: date, ask: "when was {}|what date is {} from|when was {} created", verbs: "was created {}|date {}|was made {}"}
held: {years: [1960, 2025], labels: date|start date|held on|event date|year, nouns: date, ask: "when was {}|when did {} take place|when did {} start", verbs: "take/took place {}|was held {}|happen/happened {}|start/started {}", high: recent|late/later/latest, low: early/earlier/earliest}
due: {years: [2020, 2028], labels: due date|deadline|end date|expires|due, nouns: deadline|due date, ask: "when is {} due|when does {} end", verbs: "be due {}|end {}|expire {}", high: late/later/latest, low: early/earlier/earliest}
discovered: {years: [1600, 2020], labels: discovered|discovery date|year discovered, nouns: discovery date, ask: "when was {} discovered|when was {} found", verbs: "was discovered {}|was found {}", high: recent, low: early/earlier/earliest}

genre: {values: fantasy|crime|romance|horror|comedy|drama|thriller|science fiction|western, labels: genre|category|style, nouns: genre|kind|category, before: true, verbs: "be {}"}
music: {values: jazz|rock|folk|hip hop|classical|blues|pop|techno, labels: genre|style|music style, nouns: genre|style, ask: "what kind of music is {}", before: true, verbs: "be {}"}
colour: {like: colour, values: red|blue|green|black|white|yellow|silver|brown, labels: color|colour|main color, nouns: color|colour, before: true}
material: {like: material, values: wood|steel|glass|plastic|leather|stone|cotton|bronze, labels: material|made of|main material, nouns: material, before: true}
language: {values: English|French|Spanish|German|Arabic|Hindi|Portuguese|Japanese, labels: language|lang|original language, nouns: language, ask: "what language is {} in", before: true, verbs: "be in {}|be written in {}"}
spoken: {values: English|French|Spanish|Swahili|Arabic|Hindi|Portuguese|Malay, labels: official language|language|languages spoken, nouns: language|official language, ask: "what do they speak in {}|what language is spoken in {}", verbs: "speak {}|use {}"}
country: {values: "Italy:Italian|Spain:Spanish|Canada:Canadian|Japan:Japanese|Brazil:Brazilian|India:Indian|Sweden:Swedish|Mexico:Mexican|United Kingdom:UK|Greece:Greek", labels: country|nation|country of origin|origin|home country, nouns: country, ask: "where is {} from|what country is {} from|which country is {} in", before: true, verbs: "be from {}|come from {}|be based in {}", near: from|in}
city: {like: city, values: Leeds|Lyon|Denver|Osaka|Porto|Nairobi|Turin|Austin|Perth|San Diego, labels: city|town|location|based in|address city, nouns: city|town|location, before: true, near: in|from}
gender: {values: "female:women|male:men", labels: gender|sex, nouns: gender|sex, before: true, verbs: "be {}"}
status: {rates: "cancelled:cancellation|approved:approval", values: open|closed|pending|cancelled|approved|shipped|on hold, labels: status|state|current status, nouns: status|state, before: true, verbs: "be {}|be marked {}"}
priority: {values: urgent|normal|minor|critical, labels: priority|severity|prio, nouns: priority|severity, before: true, verbs: "be {}"}
job: {values: engineer|analyst|designer|accountant|technician|consultant|clerk, labels: job title|role|position|occupation, nouns: job|role|title, ask: "what does {} do|what does {} work as", verbs: "work as {}|be a {}", replaces: true}
position: {values: goalkeeper|defender|midfielder|striker|winger, labels: position|role|plays as, nouns: position, ask: "what position does {} play", verbs: "play as {}|be a {}", replaces: true}
kind_of_goods: {values: lamp|chair|kettle|blanket|mirror|desk|toaster|rug, labels: category|type|product type|kind, nouns: category|type|kind, ask: "what kind of thing is {}", verbs: "be a {}|be in the {} category", replaces: true}
kind_of_vehicle: {values: van|truck|sedan|coupe|bus|pickup, labels: body type|type|vehicle class, nouns: type|body style, verbs: "be a {}", replaces: true}
kind_of_animal: {values: mammal|bird|reptile|fish|insect|amphibian, labels: class|group|taxon|type, nouns: group|type, ask: "what kind of animal is {}", verbs: "be a {}", replaces: true}
kind_of_dish: {values: soup|salad|dessert|starter|stew|pie, labels: course|dish type|category, nouns: type|category, verbs: "be a {}", replaces: true}
cuisine: {values: Thai|Italian|Mexican|Korean|Lebanese|Greek, labels: cuisine|food type|serves cuisine, nouns: cuisine, ask: "what kind of food is {}", before: true, verbs: "be {}"}
fuel: {values: diesel|petrol|electric|hybrid|gas, labels: fuel|fuel type|energy source, nouns: fuel, ask: "what does {} run on", before: true, verbs: "run on {}|use {}"}
field: {values: biology|physics|history|economics|linguistics|chemistry|law, labels: field|subject|discipline|topic|research area, nouns: field|subject|topic, ask: "what is {} about", before: true, verbs: "be about {}|be in {}", near: on|in}
speciality: {values: cardiology|surgery|neurology|radiology|oncology|dermatology, labels: specialty|speciality|specialization, nouns: specialty|field, ask: "what does {} specialize in", before: true, verbs: "specialize in {}|work in {}"}
licence: {values: MIT|Apache|GPL|BSD|MPL, labels: license|licence|license type, nouns: license, before: true, verbs: "be licensed under {}|use the {} license"}
industry: {values: retail|banking|mining|software|insurance|tourism, labels: industry|sector, nouns: industry|sector, before: true, verbs: "be in {}|operate in {}", near: in}
climate: {values: tropical|arid|temperate|polar|alpine, labels: climate|climate zone, nouns: climate, before: true, verbs: "be {}|have a {} climate"}
style: {values: gothic|baroque|modernist|romantic|cubist|art deco, labels: style|movement|period, nouns: style|movement, before: true, verbs: "be {}"}

available: {flag: in stock|available, labels: in stock|available|is available}
active: {flag: active, labels: active|is active|enabled}
vegan: {flag: vegan, labels: vegan|is vegan}
remote: {flag: remote, labels: remote|works remotely|is remote}
endangered: {flag: endangered, labels: endangered|is endangered|threatened}
paid: {flag: paid, labels: paid|is paid}
furnished: {flag: furnished, labels: furnished|is furnished}
deprecated: {flag: deprecated, labels: deprecated|is deprecated}
landlocked: {flag: landlocked, labels: landlocked|is landlocked}
retired: {flag: retired, labels: retired|is retired}

email: {code: "{word}@example.org", labels: email|e-mail|email address|mbox|mail, nouns: email|email address|e-mail, ask: "how can i email {}"}
phone: {code: "+1-555-{number}", labels: phone|telephone|phone number|tel|mobile, nouns: phone|phone number|number|telephone, ask: "how can i call {}|what number can i reach {} on"}
website: {code: "www.{word}.example", labels: website|homepage|url|web page, nouns: website|homepage|url}
address: {code: "{number} {Word} Street", labels: address|street address|street, nouns: address}
code: {code: "{WORD}{number}", labels: code|id|identifier|ref|serial number, nouns: code|id}
nickname: {code: "{Word}", labels: nickname|alias|short name|abbreviation, nouns: nickname}

# For tables of events. One with no nouns goes by its label.
#   adds     its total is meant where it is named alone     spent  questions for its total
#   moved    what may follow its noun                         rates  value:the noun for its share
#   times    what it is multiplied by, and then `worth` names the product, which no column holds
#   follows  it is some days after the first date of its row, and `done` says that it has come
hours: {range: [1, 12], adds: true, moved: worked|logged, labels: hours|hours worked|hrs|logged hours|time spent, nouns: hours, counts: hours, units: hours, spent: "how many hours were logged {}|how many hours did we work {}"}
minutes: {range: [2, 180], adds: true, labels: minutes|duration minutes|mins|handling minutes, nouns: minutes, counts: minutes, units: minutes, high: long/longer/longest, low: short/shorter/shortest}
money: {range: [10, 9000], adds: true, moved: paid|received|collected, labels: amount|amount|total amount|amt|value|total, nouns: amount|value, units: dollars|euros, spent: "how much was paid {}|how much money came in {}|how much did we take {}", high: big/bigger/biggest|large/larger/largest, low: small/smaller/smallest}
cost: {range: [10, 5000], adds: true, labels: cost|total cost|spend|cost usd|expense, nouns: cost|costs|spend|spending, units: dollars, verbs: "cost/cost {}", spent: "how much did we spend {}|how much was spent {}", high: expensive, low: cheap/cheaper/cheapest}
takings: {range: [20, 20000], adds: true, moved: generated|earned, labels: revenue|sales|income|net sales|takings, nouns: revenue|sales|income, units: dollars, spent: "how much did we earn {}|how much revenue did we make {}|how much did we sell {}"}
allowance: {range: [100, 20000], adds: true, labels: budget|target|planned amount|limit|quota}
surcharge: {range: [1, 90], adds: true, labels: tax|tip|fee|commission|postage|penalty, units: dollars}
quantity: {range: [1, 60], adds: true, moved: sold|ordered|bought, labels: quantity|qty|units|quantity ordered|units sold, nouns: quantity|units, counts: units, units: units, spent: "how many units were sold {}|how many units did we move {}"}
unit_price: {range: [2, 200], times: quantity, worth: revenue|sales|value|sales amount|turnover|cost|spend, labels: unit price|price|price each|unit cost|rate, nouns: price|unit price, units: dollars, high: expensive, low: cheap/cheaper/cheapest}
hourly_rate: {range: [15, 150], times: hours, worth: cost|pay|billing|value, labels: rate|hourly rate|rate per hour, nouns: rate|hourly rate}
nightly_rate: {range: [40, 400], times: nights, worth: revenue|income|value, labels: nightly rate|rate|price per night, nouns: rate|nightly rate}
nights: {range: [1, 14], adds: true, labels: nights|number of nights, nouns: nights, counts: nights, units: nights}
guests: {range: [1, 9], adds: true, labels: guests|party size|attendees|seats|passengers}
volume: {range: [5, 4000], adds: true, moved: used|produced, labels: litres|kwh|tonnes|kilos|usage|consumption|output}
clicks: {range: [1, 900], adds: true, labels: clicks|conversions|signups|defects|errors}
reach: {range: [900, 90000], adds: true, labels: impressions|visits|recipients|samples}
days_off: {range: [1, 20], adds: true, labels: days|days taken|days absent, nouns: days, counts: days}
mark: {range: [20, 100], labels: score|mark|grade|result|points, nouns: score, high: good/better/best, low: bad/worse/worst}
satisfaction: {range: [1, 10], labels: satisfaction|rating|csat|feedback score, nouns: rating|satisfaction}
discount: {range: [1, 40], labels: discount|discount pct|rebate, nouns: discount}
minimum: {range: [5, 300], labels: minimum stock|safety stock|min quantity|threshold}
happened: {years: [2022, 2026], labels: date|date|created at|created on|transaction date|entry date|timestamp, nouns: date, verbs: "was made {}|was recorded {}|was created {}|take/took place {}", high: recent|late/later/latest|new/newer/newest, low: early/earlier/earliest|old/older/oldest}
opened: {years: [2022, 2026], labels: opened|opened at|date opened|submitted|start date|requested on, nouns: opening date|start date, verbs: "was opened {}|was submitted {}|start/started {}", high: recent|new/newer/newest, low: old/older/oldest|early/earlier/earliest}
closed: {years: [2022, 2026], follows: true, labels: closed at|date closed|completed on|resolved at|end date, nouns: closing date|completion date|end date, done: closed|completed|resolved|finished, verbs: "was closed {}|was completed {}|was resolved {}"}
returned: {years: [2022, 2026], follows: true, labels: returned on|return date|date returned, nouns: return date, done: returned, verbs: "was returned {}"}
settled: {years: [2022, 2026], follows: true, labels: paid on|payment date|date paid, nouns: payment date, done: paid, verbs: "was paid {}"}
arrived: {years: [2022, 2026], follows: true, labels: delivered on|delivery date|date received, nouns: delivery date, done: delivered|received, verbs: "was delivered {}|arrive/arrived {}"}
deadline: {years: [2022, 2026], follows: true, labels: due date|due by|deadline|promised date|target date, nouns: due date|deadline, verbs: "was due {}"}
joined: {years: [2018, 2026], labels: joined|signup date|member since|registered on|join date, nouns: join date|signup date, verbs: "join/joined {}|sign/signed up {}|register/registered {}", high: new/newer/newest|recent, low: early/earlier/earliest}
area_name: {values: North|South|East|West|Central|Midlands, labels: region|area|territory|zone|district, near: in|for|from, before: true}
channel: {values: web|phone|app|partner|walk-in|post, labels: channel|source|origin, near: via|from|through, before: true}
method: {values: cash|card|cheque|transfer|voucher, labels: payment method|method|paid by|payment type, nouns: payment method|method, near: by|in, before: true}
department: {values: Sales|Finance|Support|Legal|Research|Operations|Marketing, labels: department|dept|division|team|cost centre, near: in|for|from, before: true}
tier: {values: Gold|Silver|Bronze|Basic|Plus, labels: tier|plan|level|segment|membership, near: on|in, before: true}
expense_type: {values: Travel|Meals|Software|Rent|Training|Equipment|Utilities, labels: category|type|account|kind, near: on|for, before: true}
outcome: {rates: "passed:pass|failed:failure|accepted:acceptance|withdrawn:withdrawal", values: passed|failed|withdrawn|accepted|declined|expired, labels: outcome|result|status|decision, before: true, verbs: "be {}|was {}"}
shift: {values: Morning|Afternoon|Overnight, labels: shift|slot|session, near: in|on, before: true}
billable: {flag: billable, labels: billable|is billable}
cancelled: {rates: "yes:cancellation", flag: cancelled, labels: cancelled|is cancelled|cancelled flag}
approved: {rates: "yes:approval", flag: approved, labels: approved|is approved}
anonymous: {flag: anonymous, labels: anonymous|is anonymous}
renewed: {rates: "yes:renewal", flag: renewed, labels: renewed|was renewed}
