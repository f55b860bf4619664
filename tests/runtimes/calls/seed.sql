CREATE TABLE customer (id integer PRIMARY KEY, name text NOT NULL, email text NOT NULL);
CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer NOT NULL REFERENCES customer, total integer NOT NULL, note text NOT NULL);
CREATE TABLE event (id integer PRIMARY KEY, order_id integer NOT NULL, kind text NOT NULL);

INSERT INTO customer SELECT n, 'Customer ' || n, 'customer' || n || '@example.com' FROM generate_series(1, 200) AS n;
INSERT INTO orders SELECT n, n % 200 + 1, n * 7 % 500, repeat(md5(n::text), 20) FROM generate_series(1, 1000) AS n;
INSERT INTO event SELECT n, n % 50000 + 1, 'shipped' FROM generate_series(1, 200000) AS n;
CREATE INDEX event_order_id ON event (order_id);
ANALYZE;
