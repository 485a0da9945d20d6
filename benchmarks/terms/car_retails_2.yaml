# Written by a model that saw the database, and never kbqa or its answers.
database: databases/train/car_retails/db.sqlite
terms:
  revenue: {also: [sales, turnover], of: 'db:orderdetails', is: quantityOrdered * priceEach}
  gross profit: {also: [profit], of: 'db:orderdetails', is: quantityOrdered * (priceEach - products.buyPrice)}
  inventory value: {also: [stock value], of: 'db:products', is: quantityInStock * buyPrice}
  markup: {of: 'db:products', is: MSRP - buyPrice}
  days to ship: {also: [turnaround], of: 'db:orders', is: julianday(shippedDate) - julianday(orderDate)}
  key account: {also: [VIP customer], of: 'db:customers', where: creditLimit >= 120000}
  problem order: {also: [troubled order], of: 'db:orders', where: 'status IN (''Cancelled'', ''Disputed'', ''On Hold'')'}
  low-stock product: {also: [scarce model], of: 'db:products', where: quantityInStock < 1000}
  large payment: {also: [big cheque], of: 'db:payments', where: amount >= 80000}
relations:
  'db:offices.territory': {values: {NA: [North America], EMEA: ['Europe, Middle East and Africa'], APAC: [Asia Pacific]}}
questions:
  How much revenue did we make on orders placed in 2004?: SELECT SUM(d.quantityOrdered * d.priceEach) FROM orderdetails d JOIN orders o ON o.orderNumber = d.orderNumber WHERE strftime('%Y', o.orderDate) = '2004'
  sales by product line: SELECT p.productLine, SUM(d.quantityOrdered * d.priceEach) FROM orderdetails d JOIN products p ON p.productCode = d.productCode GROUP BY p.productLine
  Who are our five biggest customers by turnover?: SELECT c.customerName FROM orderdetails d JOIN orders o ON o.orderNumber = d.orderNumber JOIN customers c ON c.customerNumber = o.customerNumber GROUP BY c.customerNumber ORDER BY SUM(d.quantityOrdered * d.priceEach) DESC LIMIT 5
  total gross profit: SELECT SUM(d.quantityOrdered * (d.priceEach - p.buyPrice)) FROM orderdetails d JOIN products p ON p.productCode = d.productCode
  Which product has earned us the most profit?: SELECT p.productName FROM orderdetails d JOIN products p ON p.productCode = d.productCode GROUP BY p.productCode ORDER BY SUM(d.quantityOrdered * (d.priceEach - p.buyPrice)) DESC LIMIT 1
  Show gross profit for each order year.: SELECT strftime('%Y', o.orderDate), SUM(d.quantityOrdered * (d.priceEach - p.buyPrice)) FROM orderdetails d JOIN products p ON p.productCode = d.productCode JOIN orders o ON o.orderNumber = d.orderNumber GROUP BY 1
  What profit have we made from customers in France?: SELECT SUM(d.quantityOrdered * (d.priceEach - p.buyPrice)) FROM orderdetails d JOIN products p ON p.productCode = d.productCode JOIN orders o ON o.orderNumber = d.orderNumber JOIN customers c ON c.customerNumber = o.customerNumber WHERE c.country = 'France'
  Which sales rep's customers generated the most revenue?: SELECT e.firstName || ' ' || e.lastName FROM orderdetails d JOIN orders o ON o.orderNumber = d.orderNumber JOIN customers c ON c.customerNumber = o.customerNumber JOIN employees e ON e.employeeNumber = c.salesRepEmployeeNumber GROUP BY e.employeeNumber ORDER BY SUM(d.quantityOrdered * d.priceEach) DESC LIMIT 1
  customers with more than 150000 in sales: SELECT c.customerName FROM orderdetails d JOIN orders o ON o.orderNumber = d.orderNumber JOIN customers c ON c.customerNumber = o.customerNumber GROUP BY c.customerNumber HAVING SUM(d.quantityOrdered * d.priceEach) > 150000
  What's the stock value of our Motorcycles?: SELECT SUM(quantityInStock * buyPrice) FROM products WHERE productLine = 'Motorcycles'
  inventory value per vendor: SELECT productVendor, SUM(quantityInStock * buyPrice) FROM products GROUP BY productVendor
  What is the average markup on Classic Cars?: SELECT AVG(MSRP - buyPrice) FROM products WHERE productLine = 'Classic Cars'
  Which products have a markup under 20?: SELECT productName FROM products WHERE MSRP - buyPrice < 20
  3 products with the highest markup: SELECT productName FROM products ORDER BY MSRP - buyPrice DESC LIMIT 3
  What was the average turnaround for orders placed in 2003?: SELECT AVG(julianday(o.shippedDate) - julianday(o.orderDate)) FROM orders o WHERE strftime('%Y', o.orderDate) = '2003'
  How many orders took more than 5 days to ship?: SELECT COUNT(*) FROM orders o WHERE julianday(o.shippedDate) - julianday(o.orderDate) > 5
  List our key accounts.: SELECT c.customerName FROM customers c WHERE c.creditLimit >= 120000
  How many VIP customers are outside the USA?: SELECT COUNT(*) FROM customers c WHERE c.creditLimit >= 120000 AND c.country <> 'USA'
  number of key accounts by country: SELECT c.country, COUNT(*) FROM customers c WHERE c.creditLimit >= 120000 GROUP BY c.country
  How much of our revenue comes from key accounts, in dollars?: SELECT SUM(d.quantityOrdered * d.priceEach) FROM orderdetails d JOIN orders o ON o.orderNumber = d.orderNumber JOIN customers c ON c.customerNumber = o.customerNumber WHERE c.creditLimit >= 120000
  Which key accounts have never had a problem order?: SELECT c.customerName FROM customers c WHERE c.creditLimit >= 120000 AND c.customerNumber NOT IN (SELECT o.customerNumber FROM orders o WHERE o.status IN ('Cancelled', 'Disputed', 'On Hold'))
  How many problem orders were placed in 2005?: SELECT COUNT(*) FROM orders o WHERE o.status IN ('Cancelled', 'Disputed', 'On Hold') AND strftime('%Y', o.orderDate) = '2005'
  Which customers have had troubled orders?: SELECT DISTINCT c.customerName FROM orders o JOIN customers c ON c.customerNumber = o.customerNumber WHERE o.status IN ('Cancelled', 'Disputed', 'On Hold')
  total revenue excluding problem orders: SELECT SUM(d.quantityOrdered * d.priceEach) FROM orderdetails d JOIN orders o ON o.orderNumber = d.orderNumber WHERE NOT o.status IN ('Cancelled', 'Disputed', 'On Hold')
  Show the low-stock products and their quantity in stock.: SELECT productName, quantityInStock FROM products WHERE quantityInStock < 1000
  Which scarce model has the highest sales?: SELECT p.productName FROM orderdetails d JOIN products p ON p.productCode = d.productCode WHERE p.quantityInStock < 1000 GROUP BY p.productCode ORDER BY SUM(d.quantityOrdered * d.priceEach) DESC LIMIT 1
  Which product lines have no low-stock products?: SELECT productLine FROM productlines WHERE productLine NOT IN (SELECT productLine FROM products WHERE quantityInStock < 1000)
  How many large payments came in during 2004?: SELECT COUNT(*) FROM payments WHERE amount >= 80000 AND strftime('%Y', paymentDate) = '2004'
  Which customers have sent us a big cheque?: SELECT DISTINCT c.customerName FROM payments y JOIN customers c ON c.customerNumber = y.customerNumber WHERE y.amount >= 80000
  sum of large payments from Euro+ Shopping Channel: SELECT SUM(y.amount) FROM payments y JOIN customers c ON c.customerNumber = y.customerNumber WHERE y.amount >= 80000 AND c.customerName = 'Euro+ Shopping Channel'
  How many employees work in our North America offices?: SELECT COUNT(*) FROM employees e JOIN offices f ON f.officeCode = e.officeCode WHERE f.territory = 'NA'
  Which cities have an office in the Asia Pacific territory?: SELECT city FROM offices WHERE territory = 'APAC'
  Which key accounts does Leslie Jennings look after?: SELECT c.customerName FROM customers c JOIN employees e ON e.employeeNumber = c.salesRepEmployeeNumber WHERE c.creditLimit >= 120000 AND e.firstName = 'Leslie' AND e.lastName = 'Jennings'
  revenue and profit for the 1969 Harley Davidson Ultimate Chopper: SELECT SUM(d.quantityOrdered * d.priceEach), SUM(d.quantityOrdered * (d.priceEach - p.buyPrice)) FROM orderdetails d JOIN products p ON p.productCode = d.productCode WHERE p.productName = '1969 Harley Davidson Ultimate Chopper'
  On average, how much revenue does an order bring in?: SELECT AVG(t) FROM (SELECT SUM(d.quantityOrdered * d.priceEach) AS t FROM orderdetails d GROUP BY d.orderNumber)
