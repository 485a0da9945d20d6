# Written by a model that saw the database, and never kbqa or its answers.
database: databases/train/hockey/db.sqlite
terms:
  goal differential: {also: [goal difference], of: 'db:teams', is: GF - GA}
  win percentage: {also: [win rate], of: 'db:teams', is: 100.0 * W / G}
  points per game: {also: [scoring rate], of: 'db:scoring', is: 1.0 * Pts / GP}
  saves: {also: [stops], of: 'db:goalies', is: SA - GA}
  special teams goals: {of: 'db:scoring', is: PPG + SHG}
  fifty-goal season: {also: [50-goal season], of: 'db:scoring', where: G >= 50}
  enforcer season: {also: [goon season], of: 'db:scoring', where: PIM >= 300}
  winning season: {of: 'db:teams', where: W > L}
relations:
  'db:master.pos': {values: {C: [centre, center], D: [defenseman, defenceman, blueliner], G: [goaltender, netminder], L: [left winger], R: [right winger]}}
  'db:teams.playoff': {values: {SC: [Stanley Cup champion, Stanley Cup winner], F: [Stanley Cup runner-up], AVC: [Avco Cup champion]}}
questions:
  What was the Boston Bruins' goal differential in 1970?: SELECT GF - GA FROM Teams WHERE name = 'Boston Bruins' AND year = 1970
  Which team had the worst goal difference in 2016?: SELECT name FROM Teams WHERE year = 2016 ORDER BY GF - GA LIMIT 1
  goal differential for each team in 1966: SELECT name, GF - GA FROM Teams WHERE year = 1966
  Which teams had a win percentage above 60 in 2017?: SELECT name FROM Teams WHERE year = 2017 AND 100.0 * W / G > 60
  average win rate of Stanley Cup champions: SELECT AVG(100.0 * W / G) FROM Teams WHERE playoff = 'SC'
  In which year did the Detroit Red Wings have their best win percentage?: SELECT year FROM Teams WHERE name = 'Detroit Red Wings' ORDER BY 100.0 * W / G DESC LIMIT 1
  Wayne Gretzky's points per game in 1985: SELECT 1.0 * s.Pts / s.GP FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE m.firstName = 'Wayne' AND m.lastName = 'Gretzky' AND s.year = 1985
  Who had the best scoring rate in 1992?: SELECT m.firstName || ' ' || m.lastName FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE s.year = 1992 ORDER BY 1.0 * s.Pts / s.GP DESC LIMIT 1
  How many saves did Martin Brodeur make in total?: SELECT SUM(g.SA - g.GA) FROM Goalies g JOIN Master m ON m.playerID = g.playerID WHERE m.firstName = 'Martin' AND m.lastName = 'Brodeur'
  top 5 goalies by total saves: SELECT m.firstName || ' ' || m.lastName FROM Goalies g JOIN Master m ON m.playerID = g.playerID GROUP BY m.playerID ORDER BY SUM(g.SA - g.GA) DESC LIMIT 5
  Who made more than 1800 stops in 2010?: SELECT m.firstName || ' ' || m.lastName FROM Goalies g JOIN Master m ON m.playerID = g.playerID WHERE g.year = 2010 GROUP BY m.playerID HAVING SUM(g.SA - g.GA) > 1800
  How many special teams goals did Mario Lemieux score over his career?: SELECT SUM(s.PPG + s.SHG) FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE m.firstName = 'Mario' AND m.lastName = 'Lemieux'
  Which player scored the most special teams goals in 1988?: SELECT m.firstName || ' ' || m.lastName FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE s.year = 1988 GROUP BY m.playerID ORDER BY SUM(s.PPG + s.SHG) DESC LIMIT 1
  How many fifty-goal seasons have there been?: SELECT COUNT(*) FROM Scoring WHERE G >= 50
  Who had a 50-goal season in 1992?: SELECT DISTINCT m.firstName || ' ' || m.lastName FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE s.G >= 50 AND s.year = 1992
  players with at least five fifty-goal seasons: SELECT m.firstName || ' ' || m.lastName FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE s.G >= 50 GROUP BY m.playerID HAVING COUNT(*) >= 5
  number of enforcer seasons by league: SELECT lgID, COUNT(*) FROM Scoring WHERE PIM >= 300 GROUP BY lgID
  Which players not born in Canada have had a goon season?: SELECT DISTINCT m.firstName || ' ' || m.lastName FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE s.PIM >= 300 AND m.birthCountry <> 'Canada'
  What is the average points per game in an enforcer season?: SELECT AVG(1.0 * Pts / GP) FROM Scoring WHERE PIM >= 300
  How many winning seasons have the Toronto Maple Leafs had?: SELECT COUNT(*) FROM Teams WHERE name = 'Toronto Maple Leafs' AND W > L
  Which teams didn't have a winning season in 2015?: SELECT name FROM Teams WHERE year = 2015 AND NOT W > L
  Who was the Stanley Cup winner in 1993?: SELECT name FROM Teams WHERE playoff = 'SC' AND year = 1993
  List the years the Philadelphia Flyers were Stanley Cup runner-up.: SELECT year FROM Teams WHERE playoff = 'F' AND name = 'Philadelphia Flyers'
  Which Stanley Cup champions had a negative goal differential, and in what year?: SELECT name, year FROM Teams WHERE playoff = 'SC' AND GF - GA < 0
  Avco Cup champions and their years: SELECT name, year FROM Teams WHERE playoff = 'AVC'
  How many defensemen were born in Sweden?: SELECT COUNT(*) FROM Master WHERE pos = 'D' AND birthCountry = 'Sweden'
  netminders born in Finland: SELECT m.firstName || ' ' || m.lastName FROM Master m WHERE m.pos = 'G' AND m.birthCountry = 'Finland'
  How many left wingers have had a fifty-goal season?: SELECT COUNT(DISTINCT m.playerID) FROM Scoring s JOIN Master m ON m.playerID = s.playerID WHERE m.pos = 'L' AND s.G >= 50
  Break down the centres by birth country.: SELECT birthCountry, COUNT(*) FROM Master WHERE pos = 'C' GROUP BY birthCountry
  How many 50-goal seasons did players have with the Edmonton Oilers?: SELECT COUNT(*) FROM Scoring s JOIN Teams t ON t.year = s.year AND t.tmID = s.tmID WHERE s.G >= 50 AND t.name = 'Edmonton Oilers'
