# Written by a model that saw the database, and never kbqa or its answers.
database: databases/train/mondial_geo/db.sqlite
terms:
  population density: {also: [density, people per square kilometre], of: 'db:country', is: Population / Area}
  GDP per capita: {also: [income per head], of: 'db:economy', is: GDP * 1000000.0 / country.Population}
  farm output: {also: [agricultural output], of: 'db:economy', is: GDP * Agriculture / 100.0}
  believers: {also: [adherents, followers], of: 'db:religion', is: Percentage * country.Population / 100.0}
  megacity: {also: [giant city], of: 'db:city', where: Population >= 5000000}
  microstate: {also: [tiny country], of: 'db:country', where: Area < 1000}
  eight-thousander: {of: 'db:mountain', where: Height >= 8000}
  major river: {also: [great river], of: 'db:river', where: Length >= 3000}
  high-inflation economy: {of: 'db:economy', where: Inflation > 50}
relations:
  'db:lake.type': {values: {artificial: [man-made, reservoir], salt: [saline, saltwater]}}
questions:
  What is the population density of Japan?: SELECT c.Population / c.Area FROM country c WHERE c.Name = 'Japan'
  top 5 countries by density: SELECT c.Name FROM country c ORDER BY c.Population / c.Area DESC LIMIT 5
  Which countries have fewer than 3 people per square kilometre?: SELECT c.Name FROM country c WHERE c.Population / c.Area < 3
  GDP per capita of Switzerland: SELECT e.GDP * 1000000.0 / c.Population FROM country c JOIN economy e ON e.Country = c.Code WHERE c.Name = 'Switzerland'
  Which country in Africa has the highest income per head?: SELECT c.Name FROM country c JOIN economy e ON e.Country = c.Code JOIN encompasses n ON n.Country = c.Code WHERE n.Continent = 'Africa' ORDER BY e.GDP * 1000000.0 / c.Population DESC LIMIT 1
  How many countries have a GDP per capita above 20000?: SELECT COUNT(*) FROM country c JOIN economy e ON e.Country = c.Code WHERE e.GDP * 1000000.0 / c.Population > 20000
  What's the total farm output worldwide?: SELECT SUM(e.GDP * e.Agriculture / 100.0) FROM economy e
  Name the three countries with the largest agricultural output.: SELECT c.Name FROM country c JOIN economy e ON e.Country = c.Code ORDER BY e.GDP * e.Agriculture / 100.0 DESC LIMIT 3
  How many believers does the Hindu religion have in total?: SELECT SUM(r.Percentage * c.Population / 100.0) FROM country c JOIN religion r ON r.Country = c.Code WHERE r.Name = 'Hindu'
  adherents by religion in Indonesia: SELECT r.Name, SUM(r.Percentage * c.Population / 100.0) FROM country c JOIN religion r ON r.Country = c.Code WHERE c.Name = 'Indonesia' GROUP BY r.Name
  Which religion has the most followers?: SELECT r.Name FROM country c JOIN religion r ON r.Country = c.Code GROUP BY r.Name ORDER BY SUM(r.Percentage * c.Population / 100.0) DESC LIMIT 1
  How many megacities are there?: SELECT COUNT(*) FROM city WHERE Population >= 5000000
  List the giant cities in India.: SELECT t.Name FROM country c JOIN city t ON t.Country = c.Code WHERE c.Name = 'India' AND t.Population >= 5000000
  Which countries have more than one megacity?: SELECT c.Name FROM country c JOIN city t ON t.Country = c.Code WHERE t.Population >= 5000000 GROUP BY c.Code HAVING COUNT(*) > 1
  Which countries with over 60 million people have no megacity?: SELECT Name FROM country WHERE Population > 60000000 AND Code NOT IN (SELECT Country FROM city WHERE Population >= 5000000)
  microstates in Europe: SELECT c.Name FROM country c JOIN encompasses n ON n.Country = c.Code WHERE c.Area < 1000 AND n.Continent = 'Europe'
  How many tiny countries does each continent have?: SELECT n.Continent, COUNT(*) FROM country c JOIN encompasses n ON n.Country = c.Code WHERE c.Area < 1000 GROUP BY n.Continent
  What is the average GDP per capita across microstates?: SELECT AVG(e.GDP * 1000000.0 / c.Population) FROM country c JOIN economy e ON e.Country = c.Code WHERE c.Area < 1000
  Leaving out microstates, which country has the highest population density?: SELECT c.Name FROM country c WHERE NOT c.Area < 1000 ORDER BY c.Population / c.Area DESC LIMIT 1
  Show the eight-thousanders with their heights.: SELECT Name, Height FROM mountain WHERE Height >= 8000
  How many eight-thousanders are in Nepal?: SELECT COUNT(DISTINCT m.Name) FROM mountain m JOIN geo_mountain g ON g.Mountain = m.Name JOIN country c ON c.Code = g.Country WHERE m.Height >= 8000 AND c.Name = 'Nepal'
  average length of the major rivers: SELECT AVG(Length) FROM river WHERE Length >= 3000
  Which great rivers flow into the Atlantic Ocean?: SELECT Name FROM river WHERE Length >= 3000 AND Sea = 'Atlantic Ocean'
  Which major rivers run through Russia?: SELECT DISTINCT v.Name FROM river v JOIN geo_river g ON g.River = v.Name JOIN country c ON c.Code = g.Country WHERE v.Length >= 3000 AND c.Name = 'Russia'
  Which countries have a high-inflation economy?: SELECT c.Name FROM country c JOIN economy e ON e.Country = c.Code WHERE e.Inflation > 50
  combined farm output of high-inflation economies: SELECT SUM(e.GDP * e.Agriculture / 100.0) FROM economy e WHERE e.Inflation > 50
  What is the largest man-made lake by area?: SELECT Name FROM lake WHERE Type = 'artificial' ORDER BY Area DESC LIMIT 1
  How many saline lakes are deeper than 20 metres?: SELECT COUNT(*) FROM lake WHERE Type = 'salt' AND Depth > 20
  total area of reservoirs: SELECT SUM(Area) FROM lake WHERE Type = 'artificial'
  How many people live in megacities in China?: SELECT SUM(t.Population) FROM country c JOIN city t ON t.Country = c.Code WHERE c.Name = 'China' AND t.Population >= 5000000
