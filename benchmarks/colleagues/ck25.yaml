# Questions on ck25's prod-inst.ttl (eccenca, CC BY 4.0), as colleagues would type them.
# benchmarks/colleagues.py asks them. They are not the questions that come with ck25.
# The questions and their labels are model-written. They are a test set: never train on them.
#
# `form` is the gold form, `also` lists others that a fair reader would accept, and `decline` marks
# a question that the graph cannot answer. `names` are the relations that give a thing's name.
names: [rdfs:label, pv:name]
questions:
- kind: plain
  question: who works in procurement
  form: (JOIN pv:memberOf prodi:dept-84279)
- kind: plain
  question: What are Gretel Roth's areas of expertise?
  form: (JOIN (R pv:areaOfExpertise) prodi:empl-Gretel.Roth%40company.org)
- kind: plain
  question: weight of X517-5656435
  form: (JOIN (R pv:weight_g) prodi:hw-X517-5656435)
- kind: plain
  question: how much do we charge for predictive maintenance?
  form: (JOIN (R pv:amount) (JOIN (R pv:price) prodi:srv-P925-8919074))
  also:
  - (JOIN (R pv:price) prodi:srv-P925-8919074)
  - (TABLE (JOIN (R pv:price) prodi:srv-P925-8919074) pv:amount pv:currency)
- kind: plain
  question: who reports to reiner widmann
  form: (JOIN pv:hasManager prodi:empl-Reiner.Widmann%40company.org)
- kind: plain
  question: I want to send Adolfina Hoch a birthday card, what's her address?
  form: (JOIN (R pv:addressText) prodi:empl-Adolfina.Hoch%40company.org)
- kind: plain
  question: what do we buy from Ross-Brooks
  form: (JOIN pv:hasSupplier prodi:suppl-e39aa402-6c12-4c0e-a638-c572784d0e78)
- kind: plain
  question: Which hardware parts go into the NaviTech Pulsar?
  form: (JOIN (R pv:hasPart) (JOIN (R pv:hasBomPart) prodi:bom-7))
  also:
  - (JOIN (R pv:hasBomPart) prodi:bom-7)
- kind: plain
  question: width, height and depth of the Polymer Gauge Capacitor Z872-5435339 please
  form: (TABLE prodi:hw-Z872-5435339 pv:width_mm pv:height_mm pv:depth_mm)
  also:
  - (TABLE prodi:hw-Z872-5435339 IT pv:width_mm pv:height_mm pv:depth_mm)
- kind: plain
  question: how many products is emil gotti the product manager for?
  form: (COUNT (JOIN pv:hasProductManager prodi:empl-Emil.Gotti%40company.org))

- kind: none
  question: who reports to karen brant?
  form: (JOIN pv:hasManager prodi:empl-Karen.Brant%40company.org)
- kind: none
  question: hardware heavier than 50 g
  form: (gt pv:weight_g 50)
- kind: none
  question: Which services cost less than 100 euros?
  form: (AND pv:Service (lt (JOIN pv:price pv:amount) 100))
- kind: none
  question: which services does rebecca hall manage
  form: (AND pv:Service (JOIN pv:hasProductManager prodi:empl-Rebecca.Hall%40company.org))
- kind: none
  question: how many people in engineering have Elena Herzog as their manager?
  form: (COUNT (AND (JOIN pv:memberOf prodi:dept-73191) (JOIN pv:hasManager prodi:empl-Elena.Herzog%40company.org)))

- kind: not
  question: which employees have no phone number
  form: (MINUS pv:Employee (CONTAINS pv:phone ""))
- kind: not
  question: Are we keeping suppliers on file that don't supply anything? List them.
  form: (MINUS pv:Supplier (JOIN (R pv:hasSupplier) pv:Product))
- kind: not
  question: how many suppliers are not in the united states?
  form: (COUNT (MINUS pv:Supplier (JOIN pv:addressCountry "United States")))
- kind: not
  question: services not managed by lambert faust
  form: (MINUS pv:Service (JOIN pv:hasProductManager prodi:empl-Lambert.Faust%40company.org))
- kind: not
  question: Everyone in Engineering apart from Thomas Mueller
  form: (MINUS (JOIN pv:memberOf prodi:dept-73191) prodi:empl-Thomas.Mueller%40company.org)

- kind: or
  question: who's in marketing or production?
  form: (OR (JOIN pv:memberOf prodi:dept-85880) (JOIN pv:memberOf prodi:dept-66469))
- kind: or
  question: suppliers based in finland or estonia
  form: (OR (JOIN pv:addressCountry "Finland") (JOIN pv:addressCountry "Estonia"))
- kind: or
  question: How many products are in the Rheostat or Memristor category?
  form: (COUNT (OR (JOIN pv:hasCategory prodi:prod-cat-Rheostat) (JOIN pv:hasCategory prodi:prod-cat-Memristor)))
- kind: or
  question: which services have henny foth or corinna ludwig as product manager
  form: (AND pv:Service (OR (JOIN pv:hasProductManager prodi:empl-Henny.Foth%40company.org) (JOIN pv:hasProductManager prodi:empl-Corinna.Ludwig%40company.org)))
- kind: or
  question: need a list of all hardware that comes from either Cochran-Delacruz or Nichols Inc
  form: (JOIN pv:hasSupplier (OR prodi:suppl-12417d4e-b119-46a1-8c47-a560c2d103dd prodi:suppl-d615c5f3-9db3-4bea-bbf3-0d42edf45c2d))

- kind: yes or no
  question: is nadia schubert in data services?
  form: (ASK (AND prodi:empl-Nadia.Schubert%40company.org (JOIN pv:memberOf prodi:dept-41622)))
- kind: yes or no
  question: Does Marius Fux report to Thomas Mueller?
  form: (ASK (AND prodi:empl-Marius.Fux%40company.org (JOIN pv:hasManager prodi:empl-Thomas.Mueller%40company.org)))
- kind: yes or no
  question: is waldtraud kuttner a manager
  form: (ASK (AND prodi:empl-Waldtraud.Kuttner%40company.org pv:Manager))
- kind: yes or no
  question: does Y557-7149751 weigh more than 10 grams
  form: (ASK (AND prodi:hw-Y557-7149751 (gt pv:weight_g 10)))
- kind: yes or no
  question: Is Smith-Williamson based in Poland?
  form: (ASK (AND prodi:suppl-bf300186-9235-481d-be21-15c8e216dcf1 (JOIN pv:addressCountry "Poland")))

- kind: totals
  question: what would all our services cost in total
  form: (SUM pv:Service (JOIN pv:price pv:amount))
- kind: totals
  question: average weight of a transformer?
  form: (AVG (JOIN pv:hasCategory prodi:prod-cat-Transformer) pv:weight_g)
- kind: totals
  question: What is the combined weight of everything that Goodman-Chapman supplies?
  form: (SUM (JOIN pv:hasSupplier prodi:suppl-784f7f15-1a8c-43f5-923c-de0beb82f32f) pv:weight_g)
- kind: totals
  question: number of products in each category
  form: (TABLE pv:ProductCategory IT (COUNT (JOIN pv:hasCategory IT)))
  also:
  - (TABLE pv:ProductCategory IT (COUNT (AND pv:Hardware (JOIN pv:hasCategory IT))))
- kind: totals
  question: mean height across all hardware
  form: (AVG pv:Hardware pv:height_mm)

- kind: top N
  question: 3 cheapest services
  form: (FIRST 3 (ASC pv:Service (JOIN pv:price pv:amount)))
- kind: top N
  question: Which three countries do we have the most suppliers in?
  form: (FIRST 3 (DESC (JOIN (R pv:addressCountry) pv:Supplier) (COUNT (JOIN pv:addressCountry IT))))
  also:
  - (FIRST 3 (DESC (JOIN (R pv:country) pv:Supplier) (COUNT (JOIN pv:country IT))))
- kind: top N
  question: top 2 services by how many products they're eligible for
  form: (FIRST 2 (DESC pv:Service (COUNT (JOIN (R pv:eligibleFor) IT))))
- kind: top N
  question: what are the two tallest items that Garcia-Roberts supplies, and how tall are they?
  form: (TABLE (FIRST 2 (DESC (JOIN pv:hasSupplier prodi:suppl-30dc6bac-5604-4e78-a48d-eed66f4d4dc8) pv:height_mm)) IT pv:height_mm)
- kind: top N
  question: give me the 3 widest products managed by Liese Adam
  form: (FIRST 3 (DESC (JOIN pv:hasProductManager prodi:empl-Liese.Adam%40company.org) pv:width_mm))

- kind: between
  question: services priced between 1000 and 1200 euros
  form: (AND pv:Service (AND (ge (JOIN pv:price pv:amount) 1000) (le (JOIN pv:price pv:amount) 1200)))
- kind: between
  question: How many hardware items weigh between 5 and 8 grams?
  form: (COUNT (AND (ge pv:weight_g 5) (le pv:weight_g 8)))
  also:
  - (COUNT (AND (gt pv:weight_g 5) (lt pv:weight_g 8)))
- kind: between
  question: resistors 20-25 mm wide
  form: (AND (JOIN pv:hasCategory prodi:prod-cat-Resistor) (AND (ge pv:width_mm 20) (le pv:width_mm 25)))
- kind: between
  question: which products have a reliability index between 0.4 and 0.45?
  form: (AND (ge pv:reliabilityIndex 0.4) (le pv:reliabilityIndex 0.45))
- kind: between
  question: customer is after a gauge with a height from 70 to 75 mm, what have we got
  form: (AND (JOIN pv:hasCategory prodi:prod-cat-Gauge) (AND (ge pv:height_mm 70) (le pv:height_mm 75)))

- kind: 500k
  question: services over 1.5k
  form: (AND pv:Service (gt (JOIN pv:price pv:amount) 1500))
- kind: 500k
  question: Which services can I get for under €1k?
  form: (AND pv:Service (lt (JOIN pv:price pv:amount) 1000))
- kind: 500k
  question: how many products cost more than 1k eur
  form: (COUNT (gt (JOIN pv:price pv:amount) 1000))
- kind: 500k
  question: is manual inspection more than 2k euros?
  form: (ASK (AND prodi:srv-D215-3449390 (gt (JOIN pv:price pv:amount) 2000)))
- kind: 500k
  question: product managers of the services with a price of at least 1.3K
  form: (JOIN (R pv:hasProductManager) (AND pv:Service (ge (JOIN pv:price pv:amount) 1300)))

- kind: compared with another thing
  question: which services are more expensive than Enterprise Navigation?
  form: (AND pv:Service (gt (JOIN pv:price pv:amount) (JOIN (R pv:amount) (JOIN (R pv:price) prodi:srv-U360-2815908))))
- kind: compared with another thing
  question: how many products are heavier than Z604-4291151
  form: (COUNT (gt pv:weight_g (JOIN (R pv:weight_g) prodi:hw-Z604-4291151)))
- kind: compared with another thing
  question: capacitors with a higher reliability index than Z587-4413312
  form: (AND (JOIN pv:hasCategory prodi:prod-cat-Capacitor) (gt pv:reliabilityIndex (JOIN (R pv:reliabilityIndex) prodi:hw-Z587-4413312)))
- kind: compared with another thing
  question: Which departments have more members than Procurement?
  form: (HAVING pv:Department (gt (COUNT (JOIN pv:memberOf IT)) (COUNT (JOIN pv:memberOf prodi:dept-84279))))
- kind: compared with another thing
  question: who has the same manager as manfred foth
  form: (JOIN pv:hasManager (JOIN (R pv:hasManager) prodi:empl-Manfred.Foth%40company.org))
  also:
  - (OR prodi:empl-Manfred.Foth%40company.org (JOIN pv:hasManager (JOIN (R pv:hasManager) prodi:empl-Manfred.Foth%40company.org)))

- kind: namesakes
  question: what does Anderson Ltd, Brazil supply?
  form: (JOIN pv:hasSupplier prodi:suppl-267680ea-eafe-4d40-a3c6-4807c0d195b1)
- kind: namesakes
  question: which town is the indian thompson ltd in
  form: (JOIN (R pv:addressLocality) prodi:suppl-d0c9f303-04ac-44b3-9cbc-afed50b7a260)
- kind: namesakes
  question: How wide is the Gauge Breaker R586-3728998?
  form: (JOIN (R pv:width_mm) prodi:hw-R586-3728998)
- kind: namesakes
  question: what city is martinez and sons in?
  decline: true
- kind: namesakes
  question: what's ratt's area of expertise
  decline: true

- kind: unknown names
  question: who reports to Priya Raghavan?
  decline: true
- kind: unknown names
  question: what do we buy from globex corporation
  decline: true
- kind: unknown names
  question: How many people work in the Legal department?
  decline: true
- kind: unknown names
  question: weight of Q999-1234567
  decline: true
- kind: unknown names
  question: is the Flux Calibration service cheaper than Product Analysis
  decline: true

- kind: unknown properties
  question: what is jarvis jans's salary
  decline: true
- kind: unknown properties
  question: How many X517-5656435 do we have in stock?
  decline: true
- kind: unknown properties
  question: which suppliers are ISO 9001 certified
  decline: true
- kind: unknown properties
  question: employees hired after 2020
  decline: true
- kind: unknown properties
  question: what colour is the Dipole Warp X602-2515162?
  decline: true

- kind: small talk
  question: good morning!
  decline: true
- kind: small talk
  question: how are you doing today
  decline: true
- kind: small talk
  question: Can you help me with something?
  decline: true
- kind: small talk
  question: ok never mind
  decline: true
- kind: small talk
  question: is it going to rain this weekend?
  decline: true
