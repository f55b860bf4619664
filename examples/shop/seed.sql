CREATE TABLE products (id serial PRIMARY KEY, name text NOT NULL, price integer NOT NULL);
CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL);
CREATE TABLE orders (id serial PRIMARY KEY, customer_id integer NOT NULL REFERENCES customers, total integer NOT NULL);

INSERT INTO products (name, price) SELECT 'Product ' || n, 100 + n FROM generate_series(1, 200) n;
INSERT INTO customers (name) SELECT 'Customer ' || n FROM generate_series(1, 1000) n;
INSERT INTO orders (customer_id, total) SELECT 1 + n * 7 % 1000, 100 + n % 900 FROM generate_series(1, 10000) n;
