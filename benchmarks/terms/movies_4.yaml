# Written by a model that saw the database, and never kbqa or its answers.
database: databases/train/movies_4/db.sqlite
terms:
  profit: {also: [net earnings], of: 'db:movie', is: revenue - budget}
  return on investment: {also: [ROI], of: 'db:movie', is: 1.0 * (revenue - budget) / budget}
  cost per minute: {of: 'db:movie', is: 1.0 * budget / runtime}
  blockbuster: {also: [smash hit], of: 'db:movie', where: revenue >= 500000000}
  flop: {also: [box office bomb], of: 'db:movie', where: revenue > 0 AND revenue < budget}
  acclaimed film: {also: [acclaimed movie], of: 'db:movie', where: vote_average >= 8 AND vote_count >= 500}
  epic: {of: 'db:movie', where: runtime >= 180}
  lead role: {also: [starring role], of: 'db:movie_cast', where: cast_order = 0}
relations:
  'db:movie_cast.gender_id': {values: {1: [female, actress], 2: [male]}}
questions:
  How much profit did Titanic make?: SELECT m.revenue - m.budget FROM movie m WHERE m.title = 'Titanic'
  top 10 movies by net earnings: SELECT m.title FROM movie m ORDER BY m.revenue - m.budget DESC LIMIT 10
  How many blockbusters came out in 2012?: SELECT COUNT(*) FROM movie m WHERE m.revenue >= 500000000 AND strftime('%Y', m.release_date) = '2012'
  total profit by genre: SELECT g.genre_name, SUM(m.revenue - m.budget) FROM movie m JOIN movie_genres mg ON mg.movie_id = m.movie_id JOIN genre g ON g.genre_id = mg.genre_id GROUP BY g.genre_id
  Which production company has the most flops?: SELECT c.company_name FROM movie m JOIN movie_company mc ON mc.movie_id = m.movie_id JOIN production_company c ON c.company_id = mc.company_id WHERE m.revenue > 0 AND m.revenue < m.budget GROUP BY c.company_id ORDER BY COUNT(*) DESC LIMIT 1
  List the acclaimed films directed by Christopher Nolan.: SELECT m.title FROM movie m JOIN movie_crew w ON w.movie_id = m.movie_id JOIN person p ON p.person_id = w.person_id WHERE m.vote_average >= 8 AND m.vote_count >= 500 AND w.job = 'Director' AND p.person_name = 'Christopher Nolan'
  What's the average budget of a box office bomb?: SELECT AVG(m.budget) FROM movie m WHERE m.revenue > 0 AND m.revenue < m.budget
  Which blockbuster had the best ROI?: SELECT m.title FROM movie m WHERE m.revenue >= 500000000 ORDER BY 1.0 * (m.revenue - m.budget) / m.budget DESC LIMIT 1
  epics that were flops: SELECT m.title FROM movie m WHERE m.runtime >= 180 AND m.revenue > 0 AND m.revenue < m.budget
  How many lead roles has Tom Hanks had?: SELECT COUNT(*) FROM movie m JOIN movie_cast a ON a.movie_id = m.movie_id JOIN person p ON p.person_id = a.person_id WHERE a.cast_order = 0 AND p.person_name = 'Tom Hanks'
  Who has had at least 25 starring roles?: SELECT p.person_name FROM movie m JOIN movie_cast a ON a.movie_id = m.movie_id JOIN person p ON p.person_id = a.person_id WHERE a.cast_order = 0 GROUP BY p.person_id HAVING COUNT(*) >= 25
  Which movies have a cost per minute above 2 million?: SELECT m.title FROM movie m WHERE 1.0 * m.budget / m.runtime > 2000000
  How many acclaimed movies are not blockbusters?: SELECT COUNT(*) FROM movie m WHERE m.vote_average >= 8 AND m.vote_count >= 500 AND NOT m.revenue >= 500000000
  number of smash hits per release year: SELECT strftime('%Y', m.release_date), COUNT(*) FROM movie m WHERE m.revenue >= 500000000 GROUP BY 1
  What is the average profit of Pixar Animation Studios movies?: SELECT AVG(m.revenue - m.budget) FROM movie m JOIN movie_company mc ON mc.movie_id = m.movie_id JOIN production_company c ON c.company_id = mc.company_id WHERE c.company_name = 'Pixar Animation Studios'
  Which actresses have had a lead role in a blockbuster?: SELECT DISTINCT p.person_name FROM movie m JOIN movie_cast a ON a.movie_id = m.movie_id JOIN person p ON p.person_id = a.person_id WHERE a.cast_order = 0 AND a.gender_id = 1 AND m.revenue >= 500000000
  return on investment for Jaws: SELECT 1.0 * (m.revenue - m.budget) / m.budget FROM movie m WHERE m.title = 'Jaws'
  Which genres have never had a blockbuster?: SELECT genre_name FROM genre WHERE genre_id NOT IN (SELECT g.genre_id FROM movie m JOIN movie_genres mg ON mg.movie_id = m.movie_id JOIN genre g ON g.genre_id = mg.genre_id WHERE m.revenue >= 500000000)
  Show the title and runtime of every epic released before 1970.: SELECT m.title, m.runtime FROM movie m WHERE m.runtime >= 180 AND m.release_date < '1970-01-01'
  How many Horror movies made more than 100 million in profit?: SELECT COUNT(*) FROM movie m JOIN movie_genres mg ON mg.movie_id = m.movie_id JOIN genre g ON g.genre_id = mg.genre_id WHERE g.genre_name = 'Horror' AND m.revenue - m.budget > 100000000
